package io.parley.broker.storage;

import io.parley.protocol.Request;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engine's time. It follows the wall clock, but never backwards, and makes up for a jump only by running a tenth
 * faster or slower, so that no jump expires a message or stalls a wait. Not thread-safe.
 */
final class Clock {
    private static final Logger LOG = LoggerFactory.getLogger(Clock.class);
    private static final long JUMP_MILLIS = 1000;
    private static final int SLEW = 10;

    private final LongSupplier wallMillis;
    private final LongSupplier steadyMillis;
    private long offsetMillis;
    private long adjustedMillis;
    private long lastMillis;
    private boolean warned;

    Clock() {
        this(System::currentTimeMillis, () -> System.nanoTime() / 1_000_000);
    }

    Clock(LongSupplier wallMillis, LongSupplier steadyMillis) {
        this.wallMillis = wallMillis;
        this.steadyMillis = steadyMillis;
        adjustedMillis = steadyMillis.getAsLong();
        offsetMillis = wallMillis.getAsLong() - adjustedMillis;
    }

    /** While it catches up, keeps a message from coming early, or from expiring when a restart takes the wall's time. */
    Request.Send adjust(Request.Send send) {
        long lagMillis = send.delayMillis() <= 0 && send.liveMillis() <= 0 ? 0 : wallMillis.getAsLong() - lastMillis;
        return lagMillis <= JUMP_MILLIS
                ? send
                : new Request.Send(
                        send.transaction(),
                        send.database(),
                        send.target(),
                        send.type(),
                        send.content(),
                        send.rest(),
                        plus(send.delayMillis(), Math.min(lagMillis, send.delayMillis() / SLEW)),
                        plus(send.liveMillis(), lagMillis),
                        send.nonPersistent(),
                        send.ahead(),
                        send.reply());
    }

    private static long plus(long millis, long more) {
        return millis <= 0 ? millis : Math.max(millis, millis + more);
    }

    long nowMillis() {
        long steady = steadyMillis.getAsLong();
        long gapMillis = wallMillis.getAsLong() - steady - offsetMillis;
        boolean jumped = Math.abs(gapMillis) > JUMP_MILLIS;
        long stepMillis = jumped ? (steady - adjustedMillis) / SLEW : JUMP_MILLIS;
        if (stepMillis > 0) {
            offsetMillis += Math.max(-stepMillis, Math.min(stepMillis, gapMillis));
            adjustedMillis = steady;
        }
        if (Math.abs(gapMillis) > 60 * JUMP_MILLIS && !warned) {
            LOG.warn(
                    "The wall clock has jumped by {} s. The broker follows it gradually, or at once at its next start.",
                    gapMillis / 1000);
            warned = true;
        }
        warned &= jumped;
        lastMillis = Math.max(lastMillis, steady + offsetMillis);
        return lastMillis;
    }
}
