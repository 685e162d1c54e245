package io.parley.engine.table;

import io.parley.engine.log.Change;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Remembers commits, so that a client that missed the answer can ask again. Such a record is a <i>receipt</i>. A client
 * has a few <i>slots</i>, and uses each for one commit at a time, so only a slot's last commit is kept.
 */
public final class Receipts {
    private static final int MAX_SLOTS = 20_000;

    private final Map<UUID, Change.Receipted> bySlot = new LinkedHashMap<>();

    public void put(Change.Receipted receipt) {
        bySlot.remove(receipt.slot());
        bySlot.put(receipt.slot(), receipt);
        if (bySlot.size() > MAX_SLOTS) {
            bySlot.remove(oldest().slot());
        }
    }

    public Collection<Change.Receipted> all() {
        return bySlot.values();
    }

    public boolean committed(Request.Outcome request) {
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
