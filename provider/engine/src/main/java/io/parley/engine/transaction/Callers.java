package io.parley.engine.transaction;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.capacity.Shares;
import io.parley.engine.state.Turn;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What each network connection has open, so that all of it is given up when the connection goes. */
public final class Callers {
    private final Turn turn;
    private final Shares shares;
    private final Map<Long, Set<Object>> open = new HashMap<>();

    public Callers(Turn turn, Shares shares) {
        this.turn = turn;
        this.shares = shares;
    }

    public void requireRoom() {
        int count = open.getOrDefault(turn.caller.id(), Set.of()).size();
        if (count >= Limits.OPEN_PER_CONNECTION || !shares.hasRoomToOpen(count)) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The connection has reached the limit of " + count
                            + " open transactions, subscriptions and temporary destinations. Close some.");
        }
    }

    /** Notes a local transaction, a branch or a claim's id. */
    public void opened(Object thing) {
        if (turn.caller.id() != 0) {
            open.computeIfAbsent(turn.caller.id(), any -> new LinkedHashSet<>()).add(thing);
        }
    }

    public void closed(long caller, Object thing) {
        Set<Object> things = caller == 0 ? null : open.get(caller);
        if (things != null) {
            things.remove(thing);
            if (things.isEmpty()) {
                open.remove(caller);
            }
        }
    }

    /** What the caller has open, which is then forgotten. */
    public Set<Object> takeAll() {
        return requireNonNullElse(open.remove(turn.caller.id()), Set.of());
    }
}
