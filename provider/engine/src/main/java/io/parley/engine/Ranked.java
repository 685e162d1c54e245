package io.parley.engine;

import java.util.Comparator;
import java.util.UUID;

/** A lane or group, ordered by what it offers: highest priority first, then oldest row (RCV-2, RCV-3). */
abstract class Ranked {
    static final Comparator<Ranked> BEST_FIRST = (a, b) -> {
        if (a.rankPriority != b.rankPriority) {
            return b.rankPriority - a.rankPriority;
        }
        return a.rankOrder != b.rankOrder ? Long.compare(a.rankOrder, b.rankOrder) : a.id.compareTo(b.id);
    };

    final UUID id;

    /** These change only while it is in no sorted set. */
    int rankPriority;

    long rankOrder;

    Ranked(UUID id) {
        this.id = id;
    }
}
