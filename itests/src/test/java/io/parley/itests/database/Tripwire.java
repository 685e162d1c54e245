package io.parley.itests.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.testkit.Relay;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/**
 * A loopback proxy before a database, which stops a transaction at a step of its commit. It knows the transaction by a
 * tag that is among the values that it writes.
 */
public final class Tripwire implements AutoCloseable {
    /** PostgreSQL's driver would otherwise name a statement, and stop sending its text. */
    public static final String IN_PLAIN_TEXT = "?prepareThreshold=0";

    /** JPA may read on another connection than its transaction's. */
    private static final Pattern WRITE = Pattern.compile("(?i)INSERT|UPDATE");

    private final Relay relay;
    private final Map<String, Step> armed = new ConcurrentHashMap<>();
    private final Set<CompletableFuture<Boolean>> held = ConcurrentHashMap.newKeySet();

    /** A step before holds the statement back; one after, its answer. */
    public enum Step {
        WORKING("", true),
        BEFORE_MARKER("parley_commits (broker", false),
        AFTER_MARKER("parley_commits (broker", true),
        BEFORE_COMMIT("COMMIT", false),
        AFTER_COMMIT("COMMIT", true),
        BEFORE_PREPARE("PREPARE TRANSACTION", false),
        AFTER_PREPARE("PREPARE TRANSACTION", true);

        public static final List<Step> JOINED =
                List.of(WORKING, BEFORE_MARKER, AFTER_MARKER, BEFORE_COMMIT, AFTER_COMMIT);
        public static final List<Step> XA =
                List.of(WORKING, BEFORE_PREPARE, AFTER_PREPARE, BEFORE_COMMIT, AFTER_COMMIT);

        private final String text;
        private final boolean after;

        /** Its name for a tag, which must not hold the text that it waits for. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }

        Step(String text, boolean after) {
            this.text = text;
            this.after = after;
        }
    }

    public Tripwire(int target) throws IOException {
        relay = new Relay(target, Watch::new);
    }

    public int port() {
        return relay.port();
    }

    /** For the next transaction with this tag. */
    public void arm(String tag, Step step) {
        assertThat(tag).doesNotContain("COMMIT", "PREPARE");
        armed.put(tag, step);
    }

    public void disarm() {
        armed.clear();
    }

    public void awaitHeld(int count) {
        await().atMost(Duration.ofSeconds(Long.getLong("patience", 120)))
                .untilAsserted(
                        () -> assertThat(held).as("still armed: " + armed).hasSize(count));
    }

    /** Cuts the connections that are held. */
    public void cut() {
        release(false);
    }

    public void resume() {
        release(true);
    }

    @Override
    public void close() throws IOException {
        relay.close();
        cut();
    }

    private void release(boolean goOn) {
        for (CompletableFuture<Boolean> each : List.copyOf(held)) {
            held.remove(each);
            each.complete(goOn);
        }
    }

    /** Follows the transactions of one connection. */
    private final class Watch implements Relay.Tap {
        private final AtomicBoolean holdAnswer = new AtomicBoolean();
        private final AtomicReference<String> tag = new AtomicReference<>("");

        @Override
        public boolean passes(boolean request, byte[] bytes, int count) {
            boolean holds = request
                    ? trips(new String(bytes, 0, count, StandardCharsets.ISO_8859_1))
                    : holdAnswer.getAndSet(false);
            if (!holds) {
                return true;
            }
            CompletableFuture<Boolean> goOn = new CompletableFuture<>();
            held.add(goOn);
            return goOn.join();
        }

        private boolean trips(String text) {
            if (WRITE.matcher(text).find()) {
                armed.keySet().stream().filter(text::contains).findAny().ifPresent(tag::set);
            }
            Step step = armed.get(tag.get());
            if (step == null || !text.contains(step.text) || armed.remove(tag.getAndSet("")) == null) {
                return false;
            }
            holdAnswer.set(step.after);
            return !step.after;
        }
    }
}
