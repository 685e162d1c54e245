package io.parley.engine;

import io.parley.engine.access.Tracer;
import io.parley.engine.capacity.Quotas;
import io.parley.engine.commit.PoisonMessages;
import io.parley.engine.dialog.Notifications;
import io.parley.engine.group.Deadlines;
import io.parley.engine.group.SpareGroups;
import io.parley.engine.link.LinkPool;
import io.parley.engine.link.Router;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.queue.Selections;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.state.Waiter;
import io.parley.engine.transmission.DialogTimers;
import io.parley.engine.transmission.Transmitter;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.RecordBuffer;
import io.parley.engine.turn.Recorder;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.link.Frame;

/** Does the work that a command has put on the agenda, at the end of its turn, until that work causes no more. */
final class Aftermath {
    private final State state;
    private final RecordBuffer records;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Waiters waiters;
    private final Tracer trace;
    private final Quotas quotas;
    private final Transmissions transmissions;
    private final LinkPool links;
    private final Router router;
    private final Transmitter transmitter;
    private final Deadlines deadlines;
    private final Notifications notifications;
    private final DialogTimers dialogTimers;
    private final Selections selections;
    private final LeaseRecalls leaseRecalls;
    private final PoisonMessages poisonMessages;
    private final RequestRunner requestRunner;
    private final SpareGroups spareGroups;

    Aftermath(
            State state,
            RecordBuffer records,
            Recorder recorder,
            Agenda agenda,
            Waiters waiters,
            Tracer trace,
            Quotas quotas,
            Transmissions transmissions,
            LinkPool links,
            Router router,
            Transmitter transmitter,
            Deadlines deadlines,
            Notifications notifications,
            DialogTimers dialogTimers,
            Selections selections,
            LeaseRecalls leaseRecalls,
            PoisonMessages poisonMessages,
            RequestRunner requestRunner,
            SpareGroups spareGroups) {
        this.state = state;
        this.records = records;
        this.recorder = recorder;
        this.agenda = agenda;
        this.waiters = waiters;
        this.trace = trace;
        this.quotas = quotas;
        this.transmissions = transmissions;
        this.links = links;
        this.router = router;
        this.transmitter = transmitter;
        this.deadlines = deadlines;
        this.notifications = notifications;
        this.dialogTimers = dialogTimers;
        this.selections = selections;
        this.leaseRecalls = leaseRecalls;
        this.poisonMessages = poisonMessages;
        this.requestRunner = requestRunner;
        this.spareGroups = spareGroups;
    }

    void settle() {
        do {
            for (Endpoint endpoint = agenda.nextEndpoint(); endpoint != null; endpoint = agenda.nextEndpoint()) {
                dialogTimers.tend(endpoint);
            }
            transmitter.fill();
            for (Group group = agenda.nextGroup(); group != null; group = agenda.nextGroup()) {
                tend(group);
            }
        } while (agenda.hasEndpoints() || runWoken() || notifications.tend() || resumeHeldBack() || spareGroups.tend());
    }

    private boolean runWoken() {
        Waiter<?> waiter = waiters.nextWoken();
        if (waiter != null) {
            requestRunner.run(waiter);
        }
        return waiter != null;
    }

    /** Wakes the dialogs that a quota held back. True if there were any. */
    private boolean resumeHeldBack() {
        boolean room = quotas.hasNewRoom();
        if (room) {
            transmissions.retryDelayed();
            links.broadcast(new Frame.Changed(router.brokers()));
        }
        return room;
    }

    /**
     * Follows up a change to a group: checks its deadlines and failures, wakes the requests that wait for it, and
     * removes it if it is empty.
     */
    private void tend(Group group) {
        if (group.plainSubqueue != null) {
            deadlines.tend(group.plainSubqueue);
        }
        if (group.justReleased) {
            group.justReleased = false;
            group.releasedStamp = records.lastOutcomeStamp();
        }
        if (group.durable && group.owner == null && group.isEmpty() && !spareGroups.keeps(group)) {
            trace.routine(TraceEvent.Kind.GROUP, "Drop", group);
            recorder.emit(new Change.GroupDeleted(group.id));
        }
        poisonMessages.tend(group);
        notifications.touch(group.queue);
        waiters.wake(group.waiters);
        waiters.wake(group.queue.heldBack);
        if (group.isOffered()) {
            selections.wake(group.queue);
            if (group.owner == null) {
                waiters.offered(group.queue);
                leaseRecalls.outranked(group);
            } else {
                waiters.wake(group.owner.waiters);
            }
        }
        state.dropIfUnused(group);
    }
}
