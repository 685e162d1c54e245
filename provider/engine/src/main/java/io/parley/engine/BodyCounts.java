package io.parley.engine;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import io.parley.engine.Check.Verdict;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts the rows, places and staged operations that refer to each body. */
final class BodyCounts {
    private final Host host;
    private final LongIntHashMap counts = new LongIntHashMap();
    private final LongArrayList unreferenced = new LongArrayList();
    private final Map<Long, Verdict> verdicts = new HashMap<>();

    BodyCounts(Host host) {
        this.host = host;
    }

    void retain(long body) {
        if (body != 0) {
            counts.addTo(body, 1);
        }
    }

    void release(long body) {
        if (body != 0 && counts.addTo(body, -1) == 0) {
            unreferenced.add(body);
        }
    }

    /** Waits for the end of a turn, since a row that moves may leave one shelf before it reaches the next. */
    void sweep() {
        for (int i = 0; i < unreferenced.size(); i++) {
            long body = unreferenced.get(i);
            if (counts.get(body) == 0) {
                counts.remove(body);
                if (!verdicts.isEmpty()) {
                    verdicts.remove(body);
                }
                host.bodyFreed(body);
            }
        }
        unreferenced.elementsCount = 0;
    }

    boolean holds(long body) {
        return counts.containsKey(body);
    }

    int size() {
        return counts.size();
    }

    void remember(long body, Verdict verdict) {
        if (holds(body)) {
            verdicts.put(body, verdict);
        }
    }

    @Nullable
    Verdict verdict(long body) {
        return verdicts.isEmpty() ? null : verdicts.get(body);
    }
}
