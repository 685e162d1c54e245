package io.parley.postgres;

import io.parley.protocol.Health;
import io.parley.protocol.Health.RelayState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a source's threads have seen, for views, metrics and diagnosis. Thread-safe. */
final class SourceStatus {
    private static final int MAX_FAULTS = 20;
    private static final int SILENT_SECONDS = 10;
    private static final Census UNKNOWN = new Census(-1, -1, 0, -1);

    private final SourceContext context;

    // Guarded by this.
    private final Map<Object, String> faults = new LinkedHashMap<>();
    private RelayState state = RelayState.STARTING;
    private Census census = UNKNOWN;
    private long relayed;
    private @Nullable String lastError;
    private long lastErrorMillis;
    private boolean told;
    private long heardNanos;

    /** What waits in the database. */
    record Census(long messages, long held, long oldestMillis, long tableBytes) {}

    SourceStatus(SourceContext context) {
        this.context = context;
    }

    synchronized void enter(RelayState next, @Nullable String why) {
        state = next;
        heard();
        census = next == RelayState.FAILING ? UNKNOWN : census;
        faults.clear();
        if (why != null) {
            fault(this, why);
        }
        notifyAll();
    }

    /** Enters a state that matters only if somebody looks, and so is not logged. */
    synchronized void note(RelayState next, String why) {
        enter(next, null);
        faults.put(this, why);
        told = true;
    }

    /** Notes what stops one lane or routine, until it is {@link #mended}. */
    synchronized void fault(Object subject, String text) {
        if (faults.size() < MAX_FAULTS || faults.containsKey(subject)) {
            faults.put(subject, text);
        }
        lastError = text;
        lastErrorMillis = System.currentTimeMillis();
        context.host().warn(text);
    }

    synchronized void mended(Object subject) {
        faults.remove(subject);
    }

    /** The database has just answered the relay. */
    synchronized void heard() {
        heardNanos = System.nanoTime();
    }

    synchronized void counted(Census next) {
        census = next;
    }

    synchronized void relayed(int count) {
        relayed += count;
    }

    synchronized boolean isRunning() {
        return state == RelayState.RUNNING;
    }

    synchronized boolean holdsBack() {
        return census.held > 0;
    }

    /** Waits for the first attempt, and returns what stopped it. Only the first to ask is told. */
    synchronized List<String> awaitNews(long endNanos) {
        if (told) {
            return List.of();
        }
        told = true;
        try {
            while (state == RelayState.STARTING && endNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return state == RelayState.STARTING
                ? List.of("Data source '" + context.name()
                        + "' has not answered yet. Parley keeps trying; see sys.dm_broker_outboxes.")
                : lastError == null ? List.of() : List.copyOf(faults.values());
    }

    synchronized Health.Outbox report(int routines) {
        long silentSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - heardNanos);
        if (state == RelayState.RUNNING && silentSeconds >= SILENT_SECONDS) {
            String text = "Data source '" + context.name() + "' has not answered for " + silentSeconds
                    + " s. Check the database and the network, and look for a lock on parley.outbox.";
            return new Health.Outbox(
                    context.database(),
                    context.name(),
                    RelayState.FAILING,
                    -1,
                    -1,
                    0,
                    -1,
                    relayed,
                    routines,
                    List.of(text),
                    text,
                    System.currentTimeMillis());
        }
        return new Health.Outbox(
                context.database(),
                context.name(),
                state,
                census.messages,
                census.held,
                census.oldestMillis,
                census.tableBytes,
                relayed,
                routines,
                List.copyOf(faults.values()),
                lastError,
                lastErrorMillis);
    }
}
