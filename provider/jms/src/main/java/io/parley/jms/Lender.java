package io.parley.jms;

import io.parley.engine.port.Request;

/** The delivery in progress on a thread. Transactions that the thread begins meanwhile share its group lock. */
public final class Lender {
    private static final ThreadLocal<Long> CURRENT = new ThreadLocal<>();

    private Lender() {}

    public static long current() {
        Long transaction = CURRENT.get();
        return transaction == null ? Request.NO_TRANSACTION : transaction;
    }

    public static void enter(long transaction) {
        CURRENT.set(transaction);
    }

    public static void leave() {
        CURRENT.remove();
    }
}
