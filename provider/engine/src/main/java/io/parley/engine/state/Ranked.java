package io.parley.engine.state;

import java.util.Comparator;
import java.util.UUID;

/** A subqueue or group, ordered by what it offers: highest priority first, then oldest row (RCV-2, RCV-3). */
public abstract class Ranked {
    public static final Comparator<Ranked> BEST_FIRST = (a, b) -> {
        if (a.rankPriority != b.rankPriority) {
            return b.rankPriority - a.rankPriority;
        }
        return a.rankOrder != b.rankOrder ? Long.compare(a.rankOrder, b.rankOrder) : a.id.compareTo(b.id);
    };

    public final UUID id;

    /** These change only while it is in no sorted set. */
    public int rankPriority;

    public long rankOrder;

    public Ranked(UUID id) {
        this.id = id;
    }
}
