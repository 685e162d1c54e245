package io.parley.jms.transaction;

import io.parley.protocol.Request;
import org.jspecify.annotations.Nullable;

/** The delivery in progress on a thread. Transactions that the thread works in meanwhile share its group lock. */
public final class CurrentDelivery {
    private static final ThreadLocal<CurrentDelivery> CURRENT = new ThreadLocal<>();

    private final long transaction;
    private final @Nullable SessionWork owner;
    private @Nullable Runnable announce;

    private CurrentDelivery(long transaction, @Nullable SessionWork owner, @Nullable Runnable announce) {
        this.transaction = transaction;
        this.owner = owner;
        this.announce = announce;
    }

    public static long current() {
        return currentFor(null);
    }

    static long currentFor(@Nullable SessionWork borrower) {
        CurrentDelivery lender = CURRENT.get();
        if (lender == null) {
            return Request.NO_TRANSACTION;
        }
        Runnable first = lender.announce;
        if (first != null && borrower != lender.owner) {
            lender.announce = null;
            first.run();
        }
        return lender.transaction;
    }

    public static void enter(long transaction) {
        CURRENT.set(new CurrentDelivery(transaction, null, null));
    }

    /** @param announce makes sure that the broker knows of a prefetched delivery before another connection names it */
    public static void enter(long transaction, SessionWork owner, @Nullable Runnable announce) {
        CURRENT.set(new CurrentDelivery(transaction, owner, announce));
    }

    public static void leave() {
        CURRENT.remove();
    }
}
