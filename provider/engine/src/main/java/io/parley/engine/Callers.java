package io.parley.engine;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.port.Branch;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** What each network connection has open, so that all of it is given up when the connection goes. */
final class Callers {
    private final Core core;
    private final Map<Long, Set<Object>> open = new HashMap<>();

    Callers(Core core) {
        this.core = core;
    }

    void requireRoom() {
        int count = open.getOrDefault(core.caller.id(), Set.of()).size();
        if (count >= Limits.OPEN_PER_CONNECTION || !core.shares.hasRoomToOpen(count)) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The connection has reached the limit of " + count
                            + " open transactions, subscriptions and temporary destinations. Close some.");
        }
    }

    /** Notes a local transaction, a branch or a claim's id. */
    void opened(Object thing) {
        if (core.caller.id() != 0) {
            open.computeIfAbsent(core.caller.id(), any -> new LinkedHashSet<>()).add(thing);
        }
    }

    void closed(long caller, Object thing) {
        Set<Object> things = caller == 0 ? null : open.get(caller);
        if (things != null) {
            things.remove(thing);
            if (things.isEmpty()) {
                open.remove(caller);
            }
        }
    }

    void disconnect() {
        for (Object thing : requireNonNullElse(open.remove(core.caller.id()), Set.of())) {
            if (thing instanceof Transaction transaction) {
                core.transactions.rollback(new Request.Rollback(transaction.id, Request.Blame.INTERRUPTED));
            } else if (thing instanceof Branch branch) {
                core.branches.abandon(branch);
            } else {
                core.claims.orphan((UUID) thing);
            }
        }
    }
}
