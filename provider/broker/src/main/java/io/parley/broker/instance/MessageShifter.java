package io.parley.broker.instance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.jms.ParleyQueue;
import io.parley.jms.message.Header;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.OperatorRequest.Action;
import io.parley.protocol.OperatorRequest.Found;
import io.parley.protocol.OperatorRequest.Step;
import io.parley.protocol.Output;
import io.parley.protocol.Place;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Plural;
import io.parley.sql.run.MessageStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Runs one purge, move or replay. Each page of messages is atomic, and each key keeps its order (OPS-1, OPS-2). */
final class MessageShifter {
    /** How often it comes back for the messages that transactions held. */
    private static final int PASSES = 20;

    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int MAX_REASONS = 20;

    private final ScriptBackend backend;
    private final MessageStatement statement;
    private final MessageStatement.Runner runner;
    private final ChosenMessages chosen;
    private final Action action;
    private final @Nullable Place to;
    private final Map<String, Long> reasons = new LinkedHashMap<>();

    /** The keys and groups that must wait for the next pass, each with the number of its first message that does. */
    private Map<Object, Long> held = new HashMap<>();

    private boolean toService;
    private long done;
    private long busy;
    private long last;

    MessageShifter(
            ScriptBackend backend, MessageStatement statement, MessageStatement.Runner runner, ChosenMessages chosen) {
        this.backend = backend;
        this.statement = statement;
        this.runner = runner;
        this.chosen = chosen;
        this.action = Action.valueOf(statement.verb().name());
        this.to = action == Action.MOVE ? statement.to() : null;
    }

    /** Fails if the statement could not run. */
    void check() {
        if (statement.from().equals(Place.TRANSMISSION)
                && (statement.selector() != null
                        || statement.after() > 0
                        || statement.offset() > 0
                        || statement.limit() != Long.MAX_VALUE)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "A dialog's messages leave the transmission queue together. Choose them by key, dialog or destination, or take all.");
        }
        backend.call(new OperatorRequest.Shift(statement.database(), action, statement.from(), to, 0, List.of()));
        toService = to != null
                && backend.call(new OperatorRequest.Aim(statement.database(), to, null, null))
                        instanceof Target.ToService;
    }

    long done() {
        return done;
    }

    /** Returns how many of the chosen messages stay. */
    long run() {
        String verb = action == Action.PURGE ? "purged" : action == Action.MOVE ? "moved" : "replayed";
        audit("began to " + action.name().toLowerCase(Locale.ROOT) + " messages" + scope() + ".");
        try {
            LongFunction<String> progress = any -> Plural.of(done, "message") + " " + verb + " so far.";
            chosen.walk(statement.after(), statement.through(), progress, this::shift);
            for (int pass = 1; pass < PASSES && !held.isEmpty(); pass++) {
                LockSupport.parkNanos(PAUSE_NANOS);
                Map<Object, Long> waiting = held;
                held = new HashMap<>();
                busy = 0;
                chosen.walk(
                        Collections.min(waiting.values()) - 1,
                        last,
                        progress,
                        page -> shift(page.stream()
                                .filter(found -> found.delivery().queuingOrder()
                                        >= waiting.getOrDefault(stepOf(found).lane(), Long.MAX_VALUE))
                                .toList()));
            }
        } finally {
            audit(verb + " " + Plural.of(done, "message") + scope() + ".");
        }
        if (busy > 0) {
            reasons.put(
                    "A transaction holds it, or an earlier one of its group. Run this again, or pause the queue first.",
                    busy);
        }
        reasons.forEach(
                (why, count) -> runner.say(new Output.Notice(Plural.of(count, "message") + " stayed: " + why, false)));
        return reasons.values().stream().mapToLong(count -> count).sum();
    }

    private void shift(List<Found> page) {
        List<Step> steps = new ArrayList<>(page.size());
        for (Found found : page) {
            Step step = stepOf(found);
            last = Math.max(last, step.order());
            if (action != Action.PURGE && found.delivery().group() != null && held.containsKey(step.lane())) {
                busy++;
            } else {
                steps.add(step);
            }
        }
        if (steps.isEmpty()) {
            return;
        }
        OperatorRequest.Shifted shifted = backend.call(new OperatorRequest.Shift(
                statement.database(), action, statement.from(), to, statement.through(), steps));
        done += shifted.done();
        busy += shifted.busy().size();
        shifted.busy().forEach(step -> held.putIfAbsent(step.lane(), step.order()));
        shifted.left()
                .forEach(why -> reasons.merge(
                        reasons.size() < MAX_REASONS || reasons.containsKey(why) ? why : "For other reasons.",
                        1L,
                        Long::sum));
        if (shifted.stop() != null) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "It stopped after " + Plural.of(done, "message") + ", and can be run again. " + shifted.stop());
        }
    }

    /** The header is read only for what the row does not say. */
    private Step stepOf(Found found) {
        Delivery row = found.delivery();
        boolean lost = action == Action.REPLAY && found.destination() == null;
        boolean gathered = row.deadLetterReason() != null && row.group() == null;
        boolean untyped = toService && row.dialog() == null && row.type().equals(BuiltIns.DEFAULT);
        byte[] head = action != Action.PURGE
                        && (lost || gathered || untyped)
                        && !row.pieces().isEmpty()
                ? backend.peek(row.pieces().get(0))
                : null;
        Header header = head == null ? null : Header.of(Content.decode(head));
        if (header == null) {
            return new Step(row.subqueue(), row.queuingOrder(), row.key(), row.type(), to, null);
        }
        String key = header.properties().stream()
                .filter(each -> each.name().equals(Delivery.KEY) && each.text() != null)
                .map(each -> requireNonNull(each.text()))
                .findFirst()
                .orElse(row.key());
        String type = row.type().equals(BuiltIns.DEFAULT) ? requireNonNullElse(header.type(), row.type()) : row.type();
        Target sent = !lost || header.toTopic() || header.destination() == null ? null : targetOf(header.destination());
        return new Step(
                row.subqueue(),
                row.queuingOrder(),
                key,
                type,
                sent instanceof Target.ToQueue queue && !Names.isHidden(queue.queue())
                        ? Place.of(Place.Sort.QUEUE, queue.queue())
                        : sent instanceof Target.ToService service
                                ? Place.of(Place.Sort.SERVICE, service.dialog().to())
                                : to,
                sent instanceof Target.ToService service ? service.dialog() : null);
    }

    /** Null if the name is why it became a dead letter. */
    private static @Nullable Target targetOf(String destination) {
        try {
            return new ParleyQueue(destination).target(null, 0, false, "");
        } catch (BrokerException malformed) {
            return null;
        }
    }

    private String scope() {
        return " from " + statement.from()
                + (statement.to() == null ? "" : " to " + statement.to())
                + (statement.key() == null ? "" : ", with key '" + statement.key() + "'")
                + (statement.dialog() == null ? "" : ", of dialog " + statement.dialog())
                + (statement.destination() == null ? "" : ", that were for '" + statement.destination() + "'")
                + (statement.selector() == null ? "" : ", where " + statement.selector())
                + (statement.after() + 1 == statement.through() ? ", number " + statement.through() : "");
    }

    private void audit(String deed) {
        backend.call(new OperatorRequest.Audit(statement.database(), deed));
    }
}
