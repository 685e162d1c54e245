package io.parley.engine.simulation;

import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** A database with balances and markers. It locks no balance, and a crash rolls back what is open and not prepared. */
final class ModelDatabase {
    final Map<String, Integer> balances = new TreeMap<>();
    final Set<UUID> markers = new LinkedHashSet<>();
    final List<Session> open = new ArrayList<>();
    Join.Point swept;

    /** One transaction, which writes one balance. */
    final class Session {
        final String key;
        final int balance;
        UUID marker;
        Branch prepared;

        private Session(String key) {
            this.key = key;
            this.balance = balances.getOrDefault(key, 0) + 1;
        }

        /** False if it has been rolled back. */
        boolean commit() {
            if (!open.remove(this)) {
                return false;
            }
            balances.put(key, balance);
            if (marker != null) {
                markers.add(marker);
            }
            return true;
        }

        void rollback() {
            open.remove(this);
        }

        boolean isOpen() {
            return open.contains(this);
        }
    }

    Session addOne(String key) {
        Session session = new Session(key);
        open.add(session);
        return session;
    }

    /** Whether an insert of the marker would wait. */
    boolean blocks(UUID marker) {
        return open.stream().anyMatch(each -> marker.equals(each.marker));
    }

    boolean hasPrepared(Branch branch) {
        return open.stream().anyMatch(each -> branch.equals(each.prepared));
    }

    void crash() {
        open.removeIf(each -> each.prepared == null);
    }
}
