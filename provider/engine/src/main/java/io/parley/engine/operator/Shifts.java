package io.parley.engine.operator;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.log.Trouble;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Waiter;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.OperatorRequest.Action;
import io.parley.protocol.OperatorRequest.Shift;
import io.parley.protocol.OperatorRequest.Step;
import io.parley.protocol.Place;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Purges, moves and replays. A message leaves its place in the turn in which it reaches the next, so no interruption loses or
 * doubles it (OPS-1), and nothing is locked between turns.
 */
public final class Shifts {
    private static final ErrorBody WITHDRAWN =
            new ErrorBody(-Errors.CANCELLED, "An operator took the dialog's messages out of the transmission queue.");

    private final State state;
    private final Recorder recorder;
    private final Access access;
    private final Transmissions transmissions;
    private final Lifecycle lifecycle;
    private final LeaseRecalls leaseRecalls;
    private final Places places;
    private final Destinations destinations;
    private final Relocations relocations;

    public Shifts(
            State state,
            Recorder recorder,
            Access access,
            Transmissions transmissions,
            Lifecycle lifecycle,
            LeaseRecalls leaseRecalls,
            Places places,
            Destinations destinations,
            Relocations relocations) {
        this.state = state;
        this.recorder = recorder;
        this.access = access;
        this.transmissions = transmissions;
        this.lifecycle = lifecycle;
        this.leaseRecalls = leaseRecalls;
        this.places = places;
        this.destinations = destinations;
        this.relocations = relocations;
    }

    public OperatorRequest.Shifted shift(Shift request, Waiter<?> waiter) {
        String database = state.catalog.requireDatabase(request.database());
        boolean outbound = request.from().equals(Place.TRANSMISSION);
        check(request, database, waiter);
        RowKind rowKind = outbound ? RowKind.OUTBOUND : RowKind.READY;
        long done = 0;
        List<Step> busy = new ArrayList<>();
        Set<Object> held = new HashSet<>();
        List<String> left = new ArrayList<>();
        Map<Subqueue, String> refusedDialogs = new HashMap<>();
        for (Step step : request.steps()) {
            Subqueue subqueue = state.subqueue(step.subqueue());
            Row row = subqueue == null ? null : subqueue.find(rowKind, step.order());
            if (subqueue == null || row == null) {
                continue;
            }
            if (refusedDialogs.containsKey(subqueue)) {
                left.add(refusedDialogs.get(subqueue));
                continue;
            }
            if (held.contains(step.lane()) || isBusy(subqueue, rowKind, row, request.action())) {
                busy.add(step);
                if (request.action() != Action.PURGE && !subqueue.group.info.shared()) {
                    held.add(step.lane());
                }
                leaseRecalls.want(subqueue.group.queue);
                continue;
            }
            try {
                done += outbound
                        ? withdraw(subqueue, step, request.through(), waiter)
                        : take(subqueue, row, step, request.action(), waiter);
            } catch (BrokerException refusal) {
                if (refusal.number() == Errors.LIMIT || refusal.number() == Errors.DISK_FULL) {
                    return new OperatorRequest.Shifted(done, busy, left, refusal.getMessage());
                }
                String why = String.valueOf(refusal.getMessage());
                left.add(why);
                if (outbound) {
                    refusedDialogs.put(subqueue, why);
                }
            }
        }
        return new OperatorRequest.Shifted(done, busy, left, null);
    }

    private void check(Shift request, String database, Waiter<?> waiter) {
        String queue = request.from().equals(Place.TRANSMISSION) ? null : places.keyOf(database, request.from());
        if (queue == null) {
            access.requireDatabase(database);
        } else {
            access.receive(database, queue);
        }
        Place to = request.to();
        if (to != null && request.steps().isEmpty()) {
            Target target = destinations.aim(new OperatorRequest.Aim(database, to, null, null), waiter);
            if (target instanceof Target.ToTopic
                    || (to.sort() == Place.Sort.QUEUE
                            && Kind.QUEUE.key(to.name()).equals(queue))) {
                throw Relocations.cannot(
                        target instanceof Target.ToTopic
                                ? "Messages cannot be moved to a topic. Export them, and import them to it."
                                : "The messages are in " + to + " already. Name another place.");
            }
        }
    }

    /** A message that moved while its group's earlier one is being delivered could end up ahead of that one. */
    private boolean isBusy(Subqueue subqueue, RowKind rowKind, Row row, Action action) {
        return rowKind == RowKind.OUTBOUND
                ? subqueue.group.owner != null || state.hasPendingSends(requireNonNull(subqueue.endpoint))
                : requireNonNull(subqueue.rows(rowKind)).isClaimed(row.order())
                        || (action != Action.PURGE && subqueue.group.owner != null);
    }

    private long take(Subqueue subqueue, Row row, Step step, Action action, Waiter<?> waiter) {
        if (action != Action.PURGE) {
            destinations.within(subqueue.group.info.database(), waiter, call -> {
                if (action == Action.REPLAY) {
                    relocations.replay(subqueue, row, step, call);
                } else {
                    Target target =
                            relocations.aim(subqueue, RowKind.READY, row, step, requireNonNull(step.to()), call);
                    relocations.move(subqueue, RowKind.READY, row, step.type(), target, call);
                }
                return true;
            });
        }
        recorder.emit(new Change.RowRemoved(subqueue.id, RowKind.READY, row.order()));
        Trouble trouble = subqueue.group.trouble;
        if (trouble != null && trouble.order() == row.order()) {
            recorder.emit(new Change.GroupTroubled(subqueue.group.id, null));
        }
        return 1;
    }

    /** A dialog's messages are numbered, so they leave the transmission queue all at once, and the dialog ends. */
    private long withdraw(Subqueue subqueue, Step step, long through, Waiter<?> waiter) {
        Endpoint endpoint = requireNonNull(subqueue.endpoint);
        UUID far = endpoint.info.farInstance();
        Place to = step.to();
        if (to != null && far != null && !far.equals(state.instance)) {
            throw Relocations.cannot(
                    "Its dialog has reached another instance, where it may have arrived. Restore the link; or export it, and purge it.");
        }
        if (requireNonNull(subqueue.rows(RowKind.OUTBOUND)).orderAfter(through) != 0) {
            throw Relocations.cannot(
                    "Its dialog has sent more since the count, and a dialog's messages go together. Count again.");
        }
        List<Row> rows = subqueue.list(RowKind.OUTBOUND).stream()
                .filter(row -> !BuiltIns.isSystemType(row.payload().type()))
                .toList();
        if (to != null) {
            destinations.within(endpoint.info.database(), waiter, call -> {
                for (Row row : rows) {
                    Step own = new Step(
                            subqueue.id, row.order(), step.key(), row.payload().type(), to, null);
                    relocations.move(
                            subqueue,
                            RowKind.OUTBOUND,
                            row,
                            own.type(),
                            relocations.aim(subqueue, RowKind.OUTBOUND, row, own, to, call),
                            call);
                }
                // Before the commit, which may open the key's next dialog.
                end(endpoint);
                return true;
            });
        } else {
            end(endpoint);
        }
        return rows.size();
    }

    private void end(Endpoint endpoint) {
        boolean live = Transmissions.hasWork(endpoint);
        transmissions.retry(endpoint);
        recorder.clear(endpoint.subqueue, RowKind.OUTBOUND);
        if (endpoint.info.farInstance() == null
                && (endpoint.info.managed() || endpoint.state().isEnded())) {
            // Nobody else knows of it, and no program is left to tell.
            lifecycle.end(endpoint, null, true);
        } else if (endpoint.info.farInstance() == null) {
            lifecycle.abandon(endpoint, WITHDRAWN);
        } else if (live && endpoint.state() == DialogState.CONVERSING) {
            lifecycle.breakOff(endpoint, WITHDRAWN, WITHDRAWN);
        } else if (live) {
            lifecycle.end(endpoint, WITHDRAWN, false);
        }
    }
}
