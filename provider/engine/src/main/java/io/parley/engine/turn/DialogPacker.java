package io.parley.engine.turn;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.EngineSettings;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Lineup;
import io.parley.engine.state.PackedDialogs;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Packs the endpoints that have been idle for a moment, and wakes the packed ones that are due. */
public final class DialogPacker {
    /** The most endpoints that one turn packs, and that it wakes. */
    private static final int PER_TURN = 1024;

    /** Recovery has no clock, so it leaves this many of the latest used as objects. */
    private static final int KEPT_IN_RECOVERY = 2048;

    /** How long a timer or lifetime waits each time that the heap has no room for its message. */
    private static final long FULL_MILLIS = 10_000;

    private static final Comparator<Endpoint> SOONEST_FIRST =
            Comparator.<Endpoint>comparingLong(each -> each.dueMillis).thenComparingLong(each -> each.serial);

    private final EngineSettings settings;
    private final State state;
    private final PackedDialogs packed;
    private final Turn turn;
    private final Alarms alarms;
    private final Agenda agenda;

    /** Idle but for a lock or a waiter. Only a turn can change that, so these set no deadline. */
    private final Lineup held = new Lineup();

    /** Whether this turn has woken endpoints. Nobody is using those, so they are packed again at its end. */
    private boolean woke;

    public DialogPacker(EngineSettings settings, State state, Turn turn, Alarms alarms, Agenda agenda) {
        this.settings = settings;
        this.state = state;
        this.packed = state.packed;
        this.turn = turn;
        this.alarms = alarms;
        this.agenda = agenda;
    }

    public long nextMillis() {
        Endpoint first = state.recent.first();
        long nextMillis = Math.min(
                packed.nextMillis(), first == null ? Alarms.NEVER : first.linedUpMillis + settings.packMillis());
        return Math.max(nextMillis, turn.nowMillis);
    }

    /** Puts the packed endpoints that are due by a time on the agenda. */
    public void wake(long byMillis) {
        if (packed.nextMillis() > byMillis) {
            return;
        }
        List<Endpoint> due = new ArrayList<>();
        for (int i = 0; i < PER_TURN && packed.nextMillis() <= byMillis; i++) {
            if (isOverfull() && packed.nextWouldGrow(turn.nowMillis)) {
                packed.postponeNext(turn.nowMillis + FULL_MILLIS);
            } else {
                due.add(packed.unpackNext());
            }
        }
        due.sort(SOONEST_FIRST);
        due.forEach(agenda::touch);
        woke = true;
    }

    /** Wakes the first of those that this turn has made due. True if there were any. */
    public boolean wakeHastened() {
        if (!packed.hastened) {
            return false;
        }
        packed.hastened = false;
        wake(PackedDialogs.AT_ONCE);
        return true;
    }

    /** Call when the agenda is empty, and no rule has an endpoint in hand. */
    public void endTurn() {
        if (!packed.unpacked.isEmpty()) {
            packed.unpacked.forEach(this::settle);
            packed.unpacked.clear();
        }
        woke = false;
        packDue(state.recent);
        packDue(held);
    }

    /** Call after each batch of recovered records. */
    public void recovered() {
        for (Endpoint endpoint : packed.unpacked) {
            if (!endpoint.deleted && !state.recent.has(endpoint)) {
                state.recent.add(endpoint, 0);
            }
        }
        packed.unpacked.clear();
        while (state.recent.size() > (settings.packMillis() == 0 ? 0 : KEPT_IN_RECOVERY)) {
            Endpoint endpoint = requireNonNull(state.recent.first());
            // All that is recovered is durable, and the stamps within a snapshot are not the history's.
            endpoint.subqueue.group.releasedStamp = 0;
            consider(endpoint);
        }
        for (int left = Math.min(held.size(), PER_TURN); left > 0; left--) {
            Endpoint endpoint = requireNonNull(held.first());
            endpoint.subqueue.group.releasedStamp = 0;
            consider(endpoint);
        }
        packed.trim();
    }

    /** Gives an endpoint that this turn has unpacked its alarm and its place in line, or packs it again. */
    private void settle(Endpoint endpoint) {
        if (endpoint.deleted) {
            return;
        }
        if (woke && packed.fitnessOf(endpoint) == PackedDialogs.Fitness.FIT) {
            Lineup.leave(endpoint);
            packed.pack(endpoint);
            return;
        }
        if (endpoint.alarm == null) {
            endpoint.alarm = alarms.create(() -> agenda.touch(endpoint));
            endpoint.alarm.ringBy(Math.max(endpoint.dueMillis, turn.nowMillis));
            state.recent.add(endpoint, turn.nowMillis);
        }
    }

    private void packDue(Lineup lineup) {
        int most = Math.min(lineup.size(), PER_TURN);
        int looked = 0;
        for (; looked < most && isDue(requireNonNull(lineup.first())); looked++) {
            consider(requireNonNull(lineup.first()));
        }
        if (looked > 0) {
            packed.trim();
        }
    }

    /** One that seems to have come in the future is due too, since the clock has gone back. */
    private boolean isDue(Endpoint endpoint) {
        return Math.abs(turn.nowMillis - endpoint.linedUpMillis) >= settings.packMillis();
    }

    private void consider(Endpoint endpoint) {
        if (endpoint.stirred && settings.packMillis() > 0) {
            state.recent.add(endpoint, turn.nowMillis);
            return;
        }
        Lineup.leave(endpoint);
        switch (packed.fitnessOf(endpoint)) {
            case FIT -> packed.pack(endpoint);
            case HELD -> held.add(endpoint, turn.nowMillis);
            case BUSY -> {}
        }
    }

    /** No send is refused for a timer's message, so without this a million that fall due could exhaust the heap. */
    private boolean isOverfull() {
        return state.estimateBytes() - settings.memoryBytes() > settings.memoryBytes() / 8;
    }
}
