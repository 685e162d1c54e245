package io.parley.itests.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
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

    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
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
        threads.submit(() -> {
            while (true) {
                Socket client = server.accept();
                threads.submit(() -> serve(client, target));
            }
        });
    }

    public int port() {
        return server.getLocalPort();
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
        server.close();
        cut();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }

    private void release(boolean goOn) {
        for (CompletableFuture<Boolean> each : List.copyOf(held)) {
            held.remove(each);
            each.complete(goOn);
        }
    }

    private Object serve(Socket client, int target) throws IOException {
        try (client;
                Socket database = new Socket(InetAddress.getLoopbackAddress(), target)) {
            sockets.addAll(List.of(client, database));
            AtomicBoolean holdAnswer = new AtomicBoolean();
            threads.submit(() -> {
                try (client) {
                    copy(database, client, text -> holdAnswer.getAndSet(false));
                }
                return null;
            });
            AtomicReference<String> tag = new AtomicReference<>("");
            copy(client, database, text -> {
                if (WRITE.matcher(text).find()) {
                    armed.keySet().stream().filter(text::contains).findAny().ifPresent(tag::set);
                }
                Step step = armed.get(tag.get());
                if (step == null || !text.contains(step.text) || armed.remove(tag.getAndSet("")) == null) {
                    return false;
                }
                holdAnswer.set(step.after);
                return !step.after;
            });
            return null;
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private void copy(Socket from, Socket to, Predicate<String> holds) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[64 << 10];
        for (int count = from.getInputStream().read(buffer);
                count > 0;
                count = from.getInputStream().read(buffer)) {
            if (holds.test(new String(buffer, 0, count, StandardCharsets.ISO_8859_1))) {
                CompletableFuture<Boolean> goOn = new CompletableFuture<>();
                held.add(goOn);
                if (!goOn.join()) {
                    return;
                }
            }
            to.getOutputStream().write(buffer, 0, count);
        }
    }
}
