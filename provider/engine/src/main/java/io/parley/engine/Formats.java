package io.parley.engine;

import io.parley.engine.log.Change;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;

/** Keeps a cluster from writing records that one of its nodes could not read. */
final class Formats {
    private final Core core;

    Formats(Core core) {
        this.core = core;
    }

    /** The history remembers it, so that a node that is down later holds nothing up. */
    boolean raise() {
        if (core.state.format < Change.FORMAT && core.host.readableFormat() >= Change.FORMAT) {
            core.emit(new Change.FormatRaised(Change.FORMAT));
        }
        return core.state.format >= Change.FORMAT;
    }

    void require(String what) {
        if (!raise()) {
            throw new BrokerException(
                    Errors.OLD_NODE,
                    what + " needs format " + Change.FORMAT
                            + ", and a node of the cluster has not shown that it reads that. Upgrade and start every node.");
        }
    }
}
