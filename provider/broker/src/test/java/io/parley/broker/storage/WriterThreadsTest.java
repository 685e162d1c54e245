package io.parley.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.broker.instance.Instance;
import io.parley.broker.options.BrokerOptions;
import io.parley.engine.host.Caller;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.store.Disk;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real callers, writer, log thread and checkpoint thread, on a log whose syncs follow a seed. The seed fixes the work
 * and the faults but not the scheduler, so {@code -Dseed=N} may need a few runs. {@code -Dseeds=N} runs more.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class WriterThreadsTest {
    private static final int PATIENCE_SECONDS = 20;
    private static final int MESSAGES_EACH = 30;
    private static final String QUEUE = "Work";

    /** Only the log's syncs are under test. */
    private static final Disk UNSYNCED = new Disk() {
        @Override
        protected void sync(Path path, Call sync) {}
    };

    private enum Ending {
        FINISHED,
        CLOSED_UNDER_LOAD,
        ABORTED_DURING_A_SYNC,
        SYNC_FAILED_AND_LOST,
        SYNC_FAILED_BUT_STORED
    }

    @Test
    void whatIsAnsweredIsDurableAndInOrderAndNothingIsLeftUnanswered(@TempDir Path directory) {
        Long only = Long.getLong("seed");
        boolean checkpointed = false;
        for (long seed : only == null
                ? LongStream.rangeClosed(1, Integer.getInteger("seeds", 30)).toArray()
                : new long[] {only}) {
            Trial trial = new Trial(seed, directory.resolve("seed" + seed));
            try {
                trial.run();
            } catch (Exception | AssertionError e) {
                throw new AssertionError(
                        "Replay this failure with -Dseed=" + seed + " (" + trial.ending + "): " + e.getMessage(), e);
            }
            checkpointed |= trial.log.wasCheckpointed();
        }
        assertThat(checkpointed || only != null)
                .as("some recovery began at a checkpoint")
                .isTrue();
    }

    private static void until(String what, Callable<Boolean> condition) {
        await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(PATIENCE_SECONDS))
                .until(condition);
    }

    /** One seed's run, from an empty directory to the check after recovery. */
    private static final class Trial {
        final ScriptedLog log = new ScriptedLog();
        final Ending ending;

        private final Path directory;
        private final Random random;
        private final StoreSettings settings;
        private final boolean slowDisk;
        private final int lastSync;
        private final List<Committer> callers = new ArrayList<>();
        private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        private final Set<String> inDoubt = ConcurrentHashMap.newKeySet();
        private final List<Throwable> breaches = new CopyOnWriteArrayList<>();
        private final List<Throwable> failures = new CopyOnWriteArrayList<>();
        private final IOException diskFault = new IOException("the test fails this sync");
        private volatile boolean mayRefuse;
        private Instance instance;
        private volatile int syncs;

        Trial(long seed, Path directory) {
            this.directory = directory;
            // Neighbouring seeds would begin alike.
            random = new Random(seed * 0x9E3779B97F4A7C15L);
            ending = Ending.values()[Math.floorMod(seed, Ending.values().length)];
            settings = new StoreSettings(random.nextBoolean() ? 2 << 10 : 64 << 20, 64 << 20, 0);
            slowDisk = random.nextInt(3) == 0;
            // Each of a caller's commits takes a sync, so this one always comes.
            lastSync = 1 + random.nextInt(MESSAGES_EACH / 2);
            for (int count = 2 + random.nextInt(6); callers.size() < count; ) {
                callers.add(new Committer("key" + callers.size(), new Random(random.nextLong())));
            }
        }

        void run() throws Exception {
            try (Instance opened = open(failures::add)) {
                instance = opened;
                log.sync = this::sync;
                List<Thread> threads = callers.stream()
                        .map(caller -> Threads.start(caller.key, caller))
                        .toList();
                if (ending == Ending.CLOSED_UNDER_LOAD) {
                    until(
                            "the sync to close in",
                            () -> syncs >= lastSync || callers.stream().allMatch(caller -> caller.ended));
                    mayRefuse = true;
                    instance.close();
                }
                threads.forEach(Threads::join);
            }
            assertThat(breaches).as("broken promises").isEmpty();
            boolean diskFailed = ending == Ending.SYNC_FAILED_AND_LOST || ending == Ending.SYNC_FAILED_BUT_STORED;
            assertThat(failures).as("why the instance stopped").isEqualTo(diskFailed ? List.of(diskFault) : List.of());
            if (ending == Ending.FINISHED) {
                assertThat(acknowledged).hasSize(callers.size() * MESSAGES_EACH);
            } else if (ending == Ending.CLOSED_UNDER_LOAD) {
                assertThat(log.messages())
                        .as("a close answers all that it logs")
                        .hasSameElementsAs(acknowledged);
            } else {
                assertThat(syncs).as("nothing is written after the stop").isEqualTo(lastSync);
            }
            checkRecovery();
        }

        private Instance open(Consumer<Throwable> onFailure) throws IOException {
            return new Instance(
                    new DiskStorage(Store.open(UNSYNCED, directory, settings, log)),
                    BrokerOptions.of(null, Map.of()),
                    any -> {},
                    onFailure);
        }

        /** On the log thread. */
        private void sync(Runnable store) throws IOException {
            boolean last = ++syncs == lastSync;
            if (random.nextInt(4) == 0) {
                // Time for any answer that does not wait for this sync to get out.
                until("every caller waits or has ended", () -> callers.stream().allMatch(Committer::rests));
            } else if (slowDisk) {
                // The disk's latency. Above 1 ms the log thread begins to wait for callers.
                LockSupport.parkNanos(1_500_000 + random.nextInt(1_500_000));
            }
            if (!last || ending == Ending.FINISHED || ending == Ending.CLOSED_UNDER_LOAD) {
                store.run();
                return;
            }
            mayRefuse = true;
            if (ending == Ending.ABORTED_DURING_A_SYNC) {
                instance.abort("The test stops it.");
                until("every caller has ended", () -> callers.stream().allMatch(caller -> caller.ended));
                store.run();
                return;
            }
            if (ending == Ending.SYNC_FAILED_BUT_STORED) {
                store.run();
            }
            throw diskFault;
        }

        private void checkRecovery() throws IOException {
            log.sync = Runnable::run;
            List<String> logged = log.messages();
            List<String> found = new ArrayList<>();
            try (Instance recovered = open(breaches::add)) {
                long transaction =
                        Port.join(recovered.submit(Caller.LOCAL, new Request.Begin(Request.NO_TRANSACTION, false)));
                Request.Receive receive = new Request.Receive(
                        transaction,
                        BuiltIns.DEFAULT_DATABASE,
                        List.of(new Source(QUEUE, null, null, null, false, true)),
                        MESSAGES_EACH,
                        0,
                        false);
                List<Delivery> taken;
                do {
                    taken = Port.join(recovered.submit(Caller.LOCAL, receive)).messages();
                    taken.forEach(each -> found.add(
                            Content.decode(recovered.read(each.pieces().get(0))).text()));
                } while (!taken.isEmpty());
            }
            assertThat(breaches).as("failures after recovery").isEmpty();
            assertThat(found).as("what is recovered").containsExactlyInAnyOrderElementsOf(logged);
            assertThat(acknowledged).as("what was acknowledged").allMatch(found::contains);
            assertThat(found)
                    .as("nothing that was refused")
                    .allMatch(text -> acknowledged.contains(text) || inDoubt.contains(text));
            for (Committer caller : callers) {
                List<String> own = found.stream()
                        .filter(text -> text.startsWith(caller.key))
                        .toList();
                assertThat(caller.sent.subList(0, Math.min(own.size(), caller.sent.size())))
                        .as("the first that %s sent, once each and in order", caller.key)
                        .isEqualTo(own);
                assertThat(caller.commitSizes)
                        .as("whole transactions of %s", caller.key)
                        .contains(own.size());
            }
        }

        /** Sends under its own key, in small transactions, until it is done or refused. */
        private final class Committer implements Runnable {
            final String key;
            final List<String> sent = new ArrayList<>();
            /** How many it had sent before and after each commit. */
            final List<Integer> commitSizes = new ArrayList<>(List.of(0));

            volatile boolean ended;

            private final Random choices;
            private volatile CompletableFuture<?> awaited = CompletableFuture.completedFuture(null);

            Committer(String key, Random choices) {
                this.key = key;
                this.choices = choices;
            }

            boolean rests() {
                return ended || !awaited.isDone();
            }

            @Override
            public void run() {
                try {
                    while (sent.size() < MESSAGES_EACH) {
                        commitSome();
                    }
                } catch (ExecutionException e) {
                    if (!(mayRefuse
                            && e.getCause() instanceof BrokerException refusal
                            && (refusal.number() == Errors.UNAVAILABLE
                                    || refusal.number() == Errors.OUTCOME_UNKNOWN))) {
                        breaches.add(e.getCause());
                    }
                } catch (TimeoutException e) {
                    breaches.add(new AssertionError("A request of " + key + " was never answered."));
                } catch (InterruptedException | RuntimeException | AssertionError e) {
                    breaches.add(e);
                } finally {
                    ended = true;
                }
            }

            private void commitSome() throws ExecutionException, TimeoutException, InterruptedException {
                int first = sent.size();
                long transaction = call(new Request.Begin(Request.NO_TRANSACTION, false), List.of());
                for (int left = 1 + choices.nextInt(2); left > 0 && sent.size() < MESSAGES_EACH; left--) {
                    call(next(transaction), List.of());
                }
                List<String> texts = List.copyOf(sent.subList(first, sent.size()));
                commitSizes.add(sent.size());
                try {
                    call(new Request.Commit(transaction), texts);
                    acknowledged.addAll(texts);
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof BrokerException refusal && refusal.number() == Errors.OUTCOME_UNKNOWN) {
                        inDoubt.addAll(texts);
                    }
                    throw e;
                }
            }

            private Request.Send next(long transaction) {
                String text = key + " " + sent.size();
                sent.add(text);
                return new Request.Send(
                        transaction,
                        BuiltIns.DEFAULT_DATABASE,
                        new Target.ToQueue(QUEUE, key, 4, true),
                        BuiltIns.DEFAULT,
                        Content.ofText(new byte[0], text).encode());
            }

            private <R> R call(Request<R> request, List<String> commits)
                    throws ExecutionException, TimeoutException, InterruptedException {
                // Checked on the thread that answers, before the log can move on.
                CompletableFuture<R> answer = instance.submit(Caller.LOCAL, request)
                        .thenApply(result -> {
                            assertThat(commits).as("answered only once durable").allMatch(log::holds);
                            return result;
                        });
                awaited = answer;
                return answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            }
        }
    }
}
