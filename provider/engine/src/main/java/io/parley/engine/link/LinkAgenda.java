package io.parley.engine.link;

import io.parley.engine.state.Link;
import io.parley.engine.state.Turn;
import java.util.LinkedHashSet;
import java.util.Set;

/** Notes which links have something to send, and when each is due to be dialled or closed. */
public final class LinkAgenda {
    private static final long IDLE_MILLIS = 90_000;

    private final Turn turn;

    private final Set<Link> toFill = new LinkedHashSet<>();

    public LinkAgenda(Turn turn) {
        this.turn = turn;
    }

    public void touch(Link link) {
        toFill.add(link);
    }

    /** Starts the idle time of a link that may have lost its last user (XMT-9). */
    public void unused(Link link) {
        if (!link.isUsed() && link.id != 0) {
            due(link, IDLE_MILLIS);
        }
        if (link.twin != null && !link.twin.isUsed() && link.twin.id != 0) {
            due(link.twin, IDLE_MILLIS);
        }
    }

    void due(Link link, long afterMillis) {
        if (link.alarm != null) {
            link.dueMillis = turn.nowMillis + afterMillis;
            link.alarm.ringBy(link.dueMillis);
        }
    }

    /** The links that may have room for messages that wait. The caller clears it. */
    public Set<Link> toFill() {
        return toFill;
    }
}
