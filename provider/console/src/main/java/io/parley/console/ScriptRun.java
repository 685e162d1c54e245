package io.parley.console;

import io.parley.console.json.Json;
import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A script that a page has begun. The page asks for its output again and again; once it stops asking, the script is
 * cancelled. Received messages commit only after the page has had them whole. Thread-safe.
 */
final class ScriptRun {
    private static final int MAX_ROWS = 1000;
    private static final long MAX_CHARS = 8 << 20;
    private static final long MAX_SECONDS = 900;
    private static final long POLL_MILLIS = 1000;
    private static final long ABSENT_MILLIS = 3000;

    final String token;
    private final Port port;
    private final Execution execution;
    private final long startNanos = System.nanoTime();
    private List<@Nullable Object> unsent = new ArrayList<>();
    private long askedNanos = startNanos;
    private int rows;
    private long chars;
    private boolean cutOff;
    private boolean confirming;
    private boolean confirmable;
    private boolean ended;
    private @Nullable String stopped;

    ScriptRun(String token, Port port, Execution execution) {
        this.token = token;
        this.port = port;
        this.execution = execution;
    }

    UUID id() {
        return execution.session();
    }

    /** Runs it to its end, on the calling thread. */
    void run() {
        try {
            port.execute(execution, this::heard);
        } catch (BrokerException e) {
            heard(new Output.Failure(e.number(), Output.Failure.FATAL, 1, e.getMessage()));
        } finally {
            end();
        }
    }

    /** The output since the last call. Unless the script has ended, its last item says to call again. */
    synchronized List<@Nullable Object> next() {
        askedNanos = System.nanoTime();
        confirming &= !confirmable;
        notifyAll();
        awaitWhile(() -> !ended && !confirming && isWithin(askedNanos, POLL_MILLIS));
        confirmable = confirming;
        askedNanos = System.nanoTime();
        List<@Nullable Object> taken = unsent;
        unsent = new ArrayList<>();
        if (!ended) {
            taken.add(Map.of("more", id()));
        }
        return taken;
    }

    /** Call often. True once nobody will ask for more. */
    synchronized boolean tend() {
        boolean absent = !isWithin(askedNanos, ABSENT_MILLIS);
        if (absent) {
            cancel("The page has gone.");
        } else if (!isWithin(startNanos, TimeUnit.SECONDS.toMillis(MAX_SECONDS))) {
            cancel("The script ran for " + MAX_SECONDS + " s, and was cancelled. Run long ones with parley sql.");
        }
        return ended && absent;
    }

    synchronized void cancel(String why) {
        stopped = stopped == null ? why : stopped;
        if (!ended) {
            port.cancel(id());
        }
        notifyAll();
    }

    private synchronized void heard(Output output) {
        if (output instanceof Output.Confirm) {
            if (cutOff) {
                cancel(
                        "A value is longer than the console shows, so the messages stay in their queue. Receive them with parley sql.");
            }
            confirming = true;
            notifyAll();
            awaitWhile(() -> confirming && stopped == null);
            confirming = false;
            if (stopped != null) {
                port.cancel(id());
            }
        } else if (output instanceof Output.Failure failure
                && (failure.severity() == Output.Failure.FATAL || rows++ <= MAX_ROWS)) {
            unsent.add(Api.plain(
                    failure.number() == Errors.CANCELLED && stopped != null
                            ? new Output.Failure(failure.number(), failure.severity(), failure.state(), stopped)
                            : failure));
        } else if (rows++ > MAX_ROWS) {
            cancel("The script gave more than " + MAX_ROWS + " rows, and was cancelled. Use TOP, or parley sql.");
        } else if (chars > MAX_CHARS) {
            cancel("The script gave more than " + (MAX_CHARS >> 20) + " MiB, and was cancelled. Use parley sql.");
        } else {
            Object shown = Api.plain(output);
            cutOff |= Api.isCut(output);
            chars += Json.of(shown).length();
            unsent.add(shown);
        }
    }

    private synchronized void end() {
        ended = true;
        notifyAll();
    }

    private static boolean isWithin(long sinceNanos, long millis) {
        return System.nanoTime() - sinceNanos < TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private synchronized void awaitWhile(BooleanSupplier condition) {
        try {
            while (condition.getAsBoolean()) {
                wait(POLL_MILLIS / 10);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            cancel("The console is closing.");
        }
    }
}
