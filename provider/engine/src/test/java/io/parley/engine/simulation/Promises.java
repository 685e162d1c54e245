package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.Delivery;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The checkers: delivered once, delivered in order, one holder per group. A message is "stream#number". */
final class Promises {
    private final Map<String, List<String>> unconsumed = new HashMap<>();
    private final Set<String> committed = new HashSet<>();
    private final Set<String> consumed = new HashSet<>();
    private final Map<UUID, Work> holders = new HashMap<>();

    long commits;

    /** What one transaction has done. */
    static final class Work {
        final Tx tx;
        final List<String> sent = new ArrayList<>();
        final List<String> received = new ArrayList<>();
        final Set<UUID> groups = new HashSet<>();
        final List<Runnable> onCommit = new ArrayList<>();
        final ArrayDeque<Delivery> unanswered = new ArrayDeque<>();

        boolean over;

        /** A deadlock's victim loses its groups before it hears, so only then may it be overtaken. */
        boolean mayDeadlock;

        boolean overtaken;

        Work(Tx tx) {
            this.tx = tx;
        }
    }

    static String streamOf(String message) {
        return message.substring(0, message.indexOf('#'));
    }

    int consumedCount() {
        return consumed.size();
    }

    boolean allConsumed() {
        return unconsumed.values().stream().allMatch(List::isEmpty);
    }

    /** Its prepare or one-phase commit is durable. */
    void placed(Work work) {
        work.sent.forEach(message -> stream(message).add(message));
    }

    void resolved(Work work, boolean commit) {
        if (commit) {
            commits++;
            committed.addAll(work.sent);
            consumed.addAll(work.received);
            work.onCommit.forEach(Runnable::run);
        }
        (commit ? work.received : work.sent).forEach(message -> stream(message).remove(message));
    }

    void received(Work work, UUID group, List<String> messages) {
        if (work.over) {
            return;
        }
        Work holder = holders.put(group, work);
        if (holder != null && holder != work) {
            assertThat(holder.mayDeadlock)
                    .as("one holder per group: %s", messages)
                    .isTrue();
            holder.overtaken = true;
        }
        work.groups.add(group);
        for (String message : messages) {
            assertThat(consumed.contains(message) || work.received.contains(message))
                    .as("delivered once: %s came again", message)
                    .isFalse();
            assertThat(committed.contains(message))
                    .as("delivered once: %s never committed", message)
                    .isTrue();
            String next = stream(message).stream()
                    .filter(each -> !work.received.contains(each))
                    .findFirst()
                    .orElseThrow();
            assertThat(message).as("delivered in order").isEqualTo(next);
            work.received.add(message);
        }
    }

    void released(Work work) {
        work.over = true;
        work.groups.forEach(group -> holders.remove(group, work));
    }

    /** After a crash only branches in doubt hold groups. */
    void crashed(Node node, Collection<Work> inDoubt) {
        holders.values().removeIf(work -> work.tx.node() == node);
        inDoubt.forEach(work -> work.groups.forEach(group -> holders.put(group, work)));
    }

    void checkNothingLost() {
        assertThat(unconsumed.values().stream().flatMap(List::stream))
                .as("delivered once: never delivered")
                .isEmpty();
    }

    private List<String> stream(String message) {
        return unconsumed.computeIfAbsent(streamOf(message), any -> new ArrayList<>());
    }
}
