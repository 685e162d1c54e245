package io.parley.api;

import jakarta.jms.JMSContext;
import jakarta.jms.Message;

/**
 * A handler that queues start by name, with {@code ACTIVATION (PROCEDURE_NAME = ...)}, in a program without an
 * application server. Register it with {@link Parley#activate}. It is called on several threads, for one group each.
 */
@FunctionalInterface
public interface Procedure {
    /**
     * Handles one message. Returning commits it, with all that was done on the context; throwing rolls both back.
     *
     * @param context transacted, and open only during this call
     */
    void run(JMSContext context, Message message) throws Exception;
}
