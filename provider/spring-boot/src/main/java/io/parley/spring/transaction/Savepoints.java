package io.parley.spring.transaction;

import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Mirrors a database transaction's savepoints in the broker. One is set there only when messaging follows it. */
final class Savepoints {
    private final IdentityHashMap<Object, String> names = new IdentityHashMap<>();
    private final Set<Object> unset = Collections.newSetFromMap(new IdentityHashMap<>());

    void add(Object savepoint) {
        unset.add(savepoint);
    }

    void beforeWork(Port port, long transaction) {
        if (!unset.isEmpty()) {
            String name = "spring " + names.size();
            port.call(new Request.Save(transaction, name));
            unset.forEach(savepoint -> names.put(savepoint, name));
            unset.clear();
        }
    }

    /** False if the savepoint is unknown. */
    boolean rollBackTo(Object savepoint, SessionWork work, Port port, long transaction) {
        String name = names.get(savepoint);
        if (name != null) {
            work.prefetched.giveBack();
            port.call(new Request.RollbackTo(transaction, name));
        }
        return name != null || unset.contains(savepoint);
    }
}
