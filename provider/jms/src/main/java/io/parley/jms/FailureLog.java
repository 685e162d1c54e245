package io.parley.jms;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what a consumer throws once a minute for each kind, so that an outage does not flood the log. Thread-safe. */
public final class FailureLog {
    private static final Logger LOG = LoggerFactory.getLogger(FailureLog.class);
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_KINDS = 100;
    private static final Map<List<String>, Seen> SEEN = new HashMap<>();

    private static final class Seen {
        long loggedNanos;
        int since;
    }

    private FailureLog() {}

    public static synchronized void warn(String who, Throwable failure) {
        long nowNanos = System.nanoTime();
        if (SEEN.size() >= MAX_KINDS) {
            SEEN.clear();
        }
        Seen seen = SEEN.computeIfAbsent(
                List.of(who, Failures.rootOf(failure).getClass().getName()), any -> {
                    Seen first = new Seen();
                    first.loggedNanos = nowNanos - QUIET_NANOS;
                    return first;
                });
        if (nowNanos - seen.loggedNanos < QUIET_NANOS) {
            seen.since++;
            return;
        }
        LOG.warn(
                "{} threw an exception{}.",
                who,
                seen.since == 0 ? "" : ", and " + seen.since + " more like it since the last report",
                failure);
        seen.loggedNanos = nowNanos;
        seen.since = 0;
    }
}
