package io.parley.engine.group;

import io.parley.engine.capacity.Shares;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.Weights;
import io.parley.engine.turn.Agenda;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Keeps the groups of keys that have drained, for a moment and only while many do. Where readers keep up, each message
 * would otherwise create its key's group and delete it again, which is half of its records.
 */
public final class SpareGroups {
    /** How many keys must drain within a second before any is kept. */
    public static final int BUSY = 1000;

    public static final long KEEP_MILLIS = 2000;

    private static final int MAX_KEPT = 32_768;

    /** They take at most this part of the free heap. */
    private static final int HEAP_PART = 16;

    private final State state;
    private final Turn turn;
    private final Agenda agenda;
    private final Shares shares;
    private final Alarms.Alarm alarm;
    private final Set<Group> kept = new LinkedHashSet<>();

    private long countedMillis;
    private int drained;
    private long releasedTurn = -1;
    private long catalogVersion;

    public SpareGroups(State state, Turn turn, Alarms alarms, Agenda agenda, Shares shares) {
        this.state = state;
        this.turn = turn;
        this.agenda = agenda;
        this.shares = shares;
        this.alarm = alarms.create(this::release);
    }

    /** Whether an empty group that nobody has locked is to stay. */
    public boolean keeps(Group group) {
        if (group.plainSubqueue == null
                || group.info.key() == null
                || group.trouble != null
                || releasedTurn == turn.number
                || catalogVersion != state.catalogVersion) {
            return false;
        }
        if (kept.contains(group)) {
            return true;
        }
        if (turn.nowMillis - countedMillis >= 1000) {
            countedMillis = turn.nowMillis;
            drained = 0;
        }
        if ((++drained <= BUSY && kept.isEmpty())
                || kept.size() == MAX_KEPT
                || (long) kept.size() * Weights.GROUP >= shares.freeBytes() / HEAP_PART
                || state.queueOf(group) == null) {
            return false;
        }
        kept.add(group);
        alarm.ringBy(turn.nowMillis + KEEP_MILLIS);
        return true;
    }

    /** Lets all go when a definition has changed, since their queue may be gone. Returns whether there were any. */
    public boolean tend() {
        if (catalogVersion == state.catalogVersion) {
            return false;
        }
        catalogVersion = state.catalogVersion;
        boolean any = !kept.isEmpty();
        release();
        return any;
    }

    private void release() {
        releasedTurn = turn.number;
        alarm.cancel();
        kept.stream().filter(group -> group.durable).forEach(agenda::touch);
        kept.clear();
    }
}
