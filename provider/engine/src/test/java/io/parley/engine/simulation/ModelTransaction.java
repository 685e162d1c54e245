package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Model.Row;
import io.parley.engine.simulation.Model.Side;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** A transaction in the {@link Model}: a list of changes, replayed on a copy to see them and on the model to commit. */
final class ModelTransaction {
    final Tx tx;
    final Set<UUID> locks = new HashSet<>();
    final List<Step> steps = new ArrayList<>();
    int savepoint = -1;
    boolean prepared;

    private final Model committed;
    private final Function<UUID, ModelTransaction> holderOf;

    record Step(String kind, UUID handle, Consumer<Model> change) {}

    /** The request must wait for this transaction. */
    static final class Blocked extends RuntimeException {
        final transient ModelTransaction holder;

        Blocked(ModelTransaction holder) {
            this.holder = holder;
        }
    }

    ModelTransaction(Tx tx, Model committed, Function<UUID, ModelTransaction> holderOf) {
        this.tx = tx;
        this.committed = committed;
        this.holderOf = holderOf;
    }

    Model view() {
        Model view = committed.copy();
        steps.forEach(step -> step.change.accept(view));
        return view;
    }

    boolean has(Side side, String... kinds) {
        return steps.stream()
                .anyMatch(step ->
                        side.handle.equals(step.handle) && List.of(kinds).contains(step.kind));
    }

    /** Runs a request, and returns the error number that it must get, or 0. Checks the answer if it must succeed. */
    int run(Request<?> request, Answer<?> answer, long now) {
        Model view = view();
        if (request instanceof Request.BeginDialog begin) {
            return begin(begin, view, answer, now);
        } else if (request instanceof Request.Receive receive) {
            return receive(receive, view, answer);
        } else if (request instanceof Request.Send send) {
            String text = Content.decode(send.content()).text();
            return on(view, ((Target.ToDialogs) send.target()).handles().get(0), side -> {
                if (!side.state.allowsSend()) {
                    return Errors.STATE_FORBIDS_SEND;
                }
                return !side.initiator && !committed.targetQueueOn
                        ? Errors.RETAINING_QUEUE_DISABLED
                        : change("send", side, each -> each.send(text));
            });
        } else if (request instanceof Request.End end) {
            return on(
                    view,
                    end.handle(),
                    side -> side.state.isEnded() && !end.cleanup()
                            ? Errors.STATE_FORBIDS_END
                            : change("end", side, each -> each.end(end.error() != null, end.cleanup())));
        } else if (request instanceof Request.StartTimer timer) {
            return on(view, timer.handle(), side -> {
                if (side.state.isEnded() || side.state == DialogState.ERROR) {
                    return Errors.STATE_FORBIDS_TIMER;
                }
                long at = now + timer.timeoutMillis();
                return at > side.expires ? Errors.TIMER_PAST_LIFETIME : change("timer", side, each -> each.timer = at);
            });
        } else if (request instanceof Request.Move move) {
            return on(view, move.handle(), side -> {
                if (side.state.isEnded()) {
                    return Errors.STATE_FORBIDS_MOVE;
                }
                lock(move.group());
                return change("move", side, each -> each.group = move.group());
            });
        } else if (request instanceof Request.GetGroupState get) {
            return onGroup(
                    view,
                    get.group(),
                    () -> assertThat(tx.node().text((Long) answer.get()))
                            .as("group state")
                            .isEqualTo(view.groupStates.getOrDefault(get.group(), "")));
        }
        Request.SetGroupState set = (Request.SetGroupState) request;
        return onGroup(
                view,
                set.group(),
                () -> steps.add(new Step(
                        "state",
                        null,
                        model -> model.groupStates.put(
                                set.group(), Content.decode(set.content()).text()))));
    }

    private int begin(Request.BeginDialog begin, Model view, Answer<?> answer, long now) {
        if (begin.relatedDialog() != null && on(view, begin.relatedDialog(), side -> 0) != 0) {
            return Errors.HANDLE_NOT_FOUND;
        }
        EndpointView ids = (EndpointView) answer.get();
        Side side = new Side();
        side.handle = ids.handle();
        side.conversation = ids.conversation();
        side.group = begin.relatedDialog() == null ? ids.group() : view.sides.get(begin.relatedDialog()).group;
        side.initiator = true;
        side.state = DialogState.STARTED_OUTBOUND;
        side.priority = committed.initiatorPriority;
        side.expires = now + 1000L * begin.dialog().lifetimeSeconds();
        lock(side.group);
        steps.add(new Step("begin", side.handle, model -> model.sides.put(side.handle, side.copy())));
        return 0;
    }

    /** RCV-1 to RCV-5. Where ages tie the engine may choose, so its choice is checked rather than predicted. */
    private int receive(Request.Receive receive, Model view, Answer<?> answer) {
        Source source = receive.sources().get(0);
        boolean initiator = source.queue().equals("I");
        Side named = view.sides.get(source.handle());
        if (source.handle() != null && named == null) {
            return Errors.HANDLE_NOT_FOUND;
        }
        if (!initiator && !committed.targetQueueOn) {
            return Errors.QUEUE_DISABLED;
        }
        if (named != null) {
            await(named.group);
        }
        Comparator<Side> best =
                Comparator.<Side>comparingInt(side -> -side.priority).thenComparingLong(Side::age);
        List<Side> candidates = new ArrayList<>(view.sides.values());
        candidates.removeIf(side -> side.initiator != initiator
                || side.queue.isEmpty()
                || view.isParked(side.group)
                || !isFree(side.group)
                || (named != null && side != named));
        Request.Received got = (Request.Received) answer.get();
        assertThat(got.group() == null || isFree(got.group()))
                .as("one holder per group")
                .isTrue();
        assertThat(got.group() == null).as("nothing to receive").isEqualTo(candidates.isEmpty());
        if (got.group() == null) {
            return 0;
        }
        Side top = Collections.min(candidates, best);
        candidates.removeIf(side -> !side.group.equals(got.group()));
        assertThat(best.compare(Collections.min(candidates, best), top))
                .as("the best group")
                .isZero();
        lock(got.group());
        List<Delivery> left = got.messages();
        assertThat(left)
                .as("rows received")
                .hasSize(Math.min(
                        receive.max(),
                        candidates.stream().mapToInt(side -> side.queue.size()).sum()));
        while (!left.isEmpty()) {
            Side side = view.sides.get(left.get(0).dialog().handle());
            assertThat(best.compare(side, Collections.min(candidates, best)))
                    .as("the best dialog")
                    .isZero();
            candidates.remove(side);
            List<Row> rows = side.receivable().subList(0, Math.min(left.size(), side.queue.size()));
            assertThat(left.subList(0, rows.size()).stream().map(tx.node()::label))
                    .as("delivered in order")
                    .isEqualTo(rows.stream().map(Row::label).toList());
            rows.forEach(row -> steps.add(new Step("receive", side.handle, model -> consume(model, side.handle, row))));
            left = left.subList(rows.size(), left.size());
        }
        return 0;
    }

    private static void consume(Model model, UUID handle, Row row) {
        model.with(handle, side -> {
            side.queue.remove(row);
            side.retain(row.label());
            model.failures.remove(side.group);
            model.targetRollbacks = side.initiator ? model.targetRollbacks : 0;
        });
    }

    private int on(Model view, UUID handle, java.util.function.ToIntFunction<Side> rule) {
        Side side = view.sides.get(handle);
        if (side == null) {
            return Errors.HANDLE_NOT_FOUND;
        }
        lock(side.group);
        return rule.applyAsInt(side);
    }

    private int onGroup(Model view, UUID group, Runnable rule) {
        if (holderOf.apply(group) == null && view.sides.values().stream().noneMatch(side -> side.group.equals(group))) {
            return Errors.GROUP_NOT_FOUND;
        }
        lock(group);
        rule.run();
        return 0;
    }

    private int change(String kind, Side side, Consumer<Side> change) {
        steps.add(new Step(kind, side.handle, model -> model.with(side.handle, change)));
        return 0;
    }

    private boolean isFree(UUID group) {
        return holderOf.apply(group) == null || holderOf.apply(group) == this;
    }

    private void await(UUID group) {
        if (!isFree(group)) {
            throw new Blocked(holderOf.apply(group));
        }
    }

    private void lock(UUID group) {
        await(group);
        locks.add(group);
    }
}
