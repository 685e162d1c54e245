package io.parley.jms;

import java.util.function.BooleanSupplier;

/** Waits that an interrupt must not cut short. */
public final class Waits {
    private Waits() {}

    /** Call with the monitor held. An interrupt is kept for later. */
    public static void awaitWhile(Object monitor, BooleanSupplier condition) {
        boolean interrupted = false;
        while (condition.getAsBoolean()) {
            try {
                monitor.wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
