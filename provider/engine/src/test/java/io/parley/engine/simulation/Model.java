package io.parley.engine.simulation;

import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The rules of dialogs within one instance, as plainly as they can be written: lists, copies and loops. It knows two
 * services. "I" initiates, and its queue parks a group at the third failure. "T" is the target, and its queue retains
 * messages and is disabled by five rollbacks.
 */
final class Model {
    static final long RETENTION_MILLIS = 5000;

    final Map<UUID, Side> sides = new LinkedHashMap<>();
    final Map<UUID, String> groupStates = new HashMap<>();
    final Map<UUID, Integer> failures = new HashMap<>();
    boolean targetQueueOn = true;
    int targetRollbacks;
    int initiatorPriority = 5;
    int targetPriority = 5;

    /** Rows that arrive in one step have the same age. */
    record Row(String label, long age, Object identity) {
        int rank() {
            return label.equals("TIMER") ? 0 : label.startsWith("ERROR") ? 1 : 2;
        }
    }

    static final class Side implements Cloneable {
        UUID handle;
        UUID conversation;
        UUID group;
        boolean initiator;
        DialogState state;
        int priority;
        long expires;
        long timer;
        long purge;
        boolean acked;
        boolean delayed;
        boolean removed;
        List<Row> queue = new ArrayList<>();
        List<String> outbox = new ArrayList<>();
        List<String> retained = new ArrayList<>();

        Side copy() {
            try {
                Side copy = (Side) clone();
                copy.queue = new ArrayList<>(queue);
                copy.outbox = new ArrayList<>(outbox);
                copy.retained = new ArrayList<>(retained);
                return copy;
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }

        /** In the order of RECEIVE (SYS-1). */
        List<Row> receivable() {
            return queue.stream().sorted(Comparator.comparingInt(Row::rank)).toList();
        }

        long age() {
            return queue.stream().mapToLong(Row::age).min().orElseThrow();
        }

        void send(String text) {
            if (!state.isEnded()) {
                outbox.add(text);
                retain(text);
                state = state == DialogState.STARTED_OUTBOUND ? DialogState.CONVERSING : state;
            }
        }

        void retain(String text) {
            if (!initiator) {
                retained.add(text);
            }
        }

        void end(boolean error, boolean cleanup) {
            queue.clear();
            retained.clear();
            timer = 0;
            removed |= cleanup;
            if (state == DialogState.CONVERSING && !cleanup) {
                if (error) {
                    outbox.clear();
                }
                outbox.add(error ? "ERROR 7" : "END");
                state = DialogState.DISCONNECTED_OUTBOUND;
            } else {
                close();
            }
        }

        void close() {
            outbox.clear();
            state = DialogState.CLOSED;
        }

        void fail(String error, long age) {
            if (state == DialogState.DISCONNECTED_OUTBOUND) {
                close();
            } else if (state != DialogState.ERROR && state != DialogState.CLOSED) {
                queue.add(new Row(error, age, new Object()));
                state = DialogState.ERROR;
            }
        }
    }

    Model copy() {
        Model copy = new Model();
        sides.forEach((handle, side) -> copy.sides.put(handle, side.copy()));
        copy.groupStates.putAll(groupStates);
        copy.failures.putAll(failures);
        return copy;
    }

    void with(UUID handle, Consumer<Side> change) {
        if (sides.containsKey(handle)) {
            change.accept(sides.get(handle));
        }
    }

    List<Side> offering(UUID group) {
        return sides.values().stream()
                .filter(side -> side.group.equals(group) && !side.queue.isEmpty())
                .toList();
    }

    boolean isParked(UUID group) {
        return failures.getOrDefault(group, 0) >= 3;
    }

    /**
     * Does all that the broker does by itself.
     *
     * @param newTarget the ids that the engine chose for a conversation's target
     */
    void settle(
            long now,
            long age,
            Predicate<Side> timerHeld,
            Predicate<Side> inDoubt,
            Function<UUID, EndpointView> newTarget) {
        sides.values().removeIf(side -> side.removed);
        for (Side side : sides.values()) {
            if (side.timer != 0 && side.timer <= now && !timerHeld.test(side) && (side.initiator || targetQueueOn)) {
                side.queue.add(new Row("TIMER", age, new Object()));
                side.timer = 0;
            }
            if (side.expires <= now && !inDoubt.test(side)) {
                side.fail("ERROR -8489", age);
            }
        }
        // A side that waits for a disabled queue tries again only after the others have had their turn.
        for (Side side : sides.values().stream()
                .sorted(Comparator.comparing(each -> each.delayed))
                .toList()) {
            boolean moved = true;
            while (moved
                    && !side.outbox.isEmpty()
                    && (side.state == DialogState.CONVERSING || side.state == DialogState.DISCONNECTED_OUTBOUND)) {
                moved = transmit(side, age, newTarget);
            }
        }
        for (Side side : sides.values()) {
            side.purge = side.state == DialogState.CLOSED && side.purge == 0 ? now + RETENTION_MILLIS : side.purge;
        }
        sides.values().removeIf(side -> side.state == DialogState.CLOSED && (side.initiator || side.purge <= now));
    }

    /** DLG-7. False if the first message must wait. */
    private boolean transmit(Side side, long age, Function<UUID, EndpointView> newTarget) {
        String message = side.outbox.get(0);
        Side far = sides.values().stream()
                .filter(each -> each != side && each.conversation.equals(side.conversation))
                .filter(each -> !(each.initiator && each.state == DialogState.CLOSED))
                .findFirst()
                .orElse(null);
        boolean opens = far == null && side.initiator && !side.acked;
        if (message.startsWith("ERROR")) {
            if (far != null) {
                far.fail(message, age);
            }
        } else if (opens || (far != null && far.state.allowsSend())) {
            side.delayed = side.initiator && !targetQueueOn;
            if (side.delayed) {
                return false;
            }
            far = opens ? open(side, newTarget.apply(side.conversation)) : far;
            far.queue.add(new Row(message, age, new Object()));
            far.state = message.equals("END") ? DialogState.DISCONNECTED_INBOUND : far.state;
        } else if (far != null && far.state == DialogState.DISCONNECTED_OUTBOUND) {
            if (message.equals("END")) {
                far.close();
            }
        } else if (far == null || far.state == DialogState.ERROR || !message.equals("END")) {
            side.fail(far != null && far.state == DialogState.ERROR ? "ERROR -8489" : "ERROR -8462", age);
            return false;
        }
        side.outbox.remove(0);
        side.acked = true;
        if (side.outbox.isEmpty() && side.state == DialogState.DISCONNECTED_OUTBOUND) {
            side.close();
        }
        return true;
    }

    private Side open(Side initiator, EndpointView ids) {
        Side target = new Side();
        target.handle = ids.handle();
        target.group = ids.group();
        target.conversation = initiator.conversation;
        target.state = DialogState.CONVERSING;
        target.priority = targetPriority;
        target.expires = initiator.expires;
        sides.put(target.handle, target);
        return target;
    }
}
