package io.parley.engine.transaction;

import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.Owner;
import io.parley.engine.state.Transaction;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Waiters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the work that a delivery causes share the delivery's locks, so that it never waits for them. The transaction
 * that shares its locks is the <i>lender</i>, and the other is a <i>borrower</i>. A borrower has its lender's
 * {@link Owner} for as long as the lender lasts, and one of its own after that.
 */
public final class Borrowing {
    private final Agenda agenda;
    private final Waiters waiters;

    public Borrowing(Agenda agenda, Waiters waiters) {
        this.agenda = agenda;
        this.waiters = waiters;
    }

    /**
     * Makes the transaction a borrower. False if it already shares a lock with others, and so cannot change its owner.
     */
    public boolean borrow(Transaction transaction, Transaction lender) {
        if (transaction.owner == lender.owner) {
            return true;
        }
        if (transaction.lender == null
                && lender.lender == null
                && lender.borrowers.isEmpty()
                && lender.locks.isEmpty()
                && lender.owner.waiters.isEmpty()
                && isUnmarked(lender.owner)
                && isUnmarked(transaction.owner)) {
            // The lender has no locks yet, so changing its owner is cheaper than moving the many groups of a lease.
            lender.owner = transaction.owner;
        } else if (!rehome(transaction, lender.owner)) {
            return false;
        }
        link(transaction, lender);
        return true;
    }

    /** Call once a transaction's locks are released. */
    void ended(Transaction transaction) {
        Transaction lender = transaction.lender;
        link(transaction, null);
        if (transaction.borrowers.isEmpty()) {
            return;
        }
        boolean keepsOwner = transaction.borrowers.size() == 1 && isUnmarked(transaction.owner);
        for (Transaction borrower : List.copyOf(transaction.borrowers)) {
            link(borrower, lender);
            if (lender == null && !keepsOwner) {
                transaction.owner.tangled |= !rehome(borrower, new Owner());
            }
        }
    }

    static void link(Transaction transaction, @Nullable Transaction lender) {
        if (transaction.lender != null) {
            transaction.lender.borrowers.remove(transaction);
        }
        transaction.lender = lender;
        if (lender != null) {
            lender.borrowers.add(transaction);
        }
    }

    private boolean rehome(Transaction root, Owner owner) {
        List<Transaction> family = new ArrayList<>(List.of(root));
        Map<Lock, Integer> pins = new LinkedHashMap<>();
        for (int i = 0; i < family.size(); i++) {
            family.addAll(family.get(i).borrowers);
            family.get(i).locks.forEach(lock -> pins.merge(lock, 1, Integer::sum));
        }
        if (pins.entrySet().stream().anyMatch(lock -> lock.getKey().pins != lock.getValue())) {
            return false;
        }
        waiters.wake(root.owner.waiters);
        family.forEach(member -> member.owner = owner);
        for (Lock lock : pins.keySet()) {
            lock.owner = owner;
            if (lock instanceof Group group) {
                group.rank();
                agenda.touch(group);
            }
        }
        return true;
    }

    private static boolean isUnmarked(Owner owner) {
        return owner.cause == null && !owner.tangled;
    }
}
