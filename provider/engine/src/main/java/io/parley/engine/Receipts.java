package io.parley.engine;

import io.parley.engine.log.Change;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Remembers commits for clients that may miss the answer. A client has a few slots, and uses one for one commit at a
 * time, so the last commit of each slot is all there is to keep.
 */
final class Receipts {
    private static final int MAX_SLOTS = 20_000;

    private final Map<UUID, Change.Receipted> bySlot = new LinkedHashMap<>();

    void put(Change.Receipted receipt) {
        bySlot.remove(receipt.slot());
        bySlot.put(receipt.slot(), receipt);
        if (bySlot.size() > MAX_SLOTS) {
            bySlot.remove(oldest().slot());
        }
    }

    Collection<Change.Receipted> all() {
        return bySlot.values();
    }

    boolean committed(Request.Outcome request) {
        Change.Receipted receipt = bySlot.get(request.slot());
        if (receipt == null && bySlot.size() == MAX_SLOTS && oldest().stamp() > request.sinceStamp()) {
            throw new BrokerException(
                    Errors.OUTCOME_UNKNOWN,
                    "The connection was lost during the commit, and the broker no longer remembers whether it took effect.");
        }
        return receipt != null && receipt.transaction() == request.transaction();
    }

    private Change.Receipted oldest() {
        return bySlot.values().iterator().next();
    }
}
