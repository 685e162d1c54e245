package io.parley.sql;

import io.parley.protocol.error.BrokerException;

/** The cause of a syntax error that more text could mend. */
final class UnfinishedBatch extends Exception {
    private static final long serialVersionUID = 1;

    private UnfinishedBatch() {
        super("The text ends too soon.", null, false, false);
    }

    static BrokerException causing(BrokerException error) {
        return new BrokerException(error.number(), error.getMessage(), new UnfinishedBatch());
    }
}
