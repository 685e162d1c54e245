package io.parley.engine.state;

import io.parley.engine.log.Operation;
import io.parley.engine.table.Alarms;
import io.parley.protocol.Branch;
import io.parley.protocol.catalog.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A local transaction, or all the branches of a global one. Nothing of it is durable before it prepares. */
public final class Transaction {
    public final long id;

    /**
     * Whether it is a <i>hold</i>: a transaction that keeps the groups that its borrowers lock until it ends itself. A
     * hold keeps a group locked for a whole delivery, beyond the application's own transaction.
     */
    public final boolean hold;

    public final List<Operation> operations = new ArrayList<>();

    /** For each operation, the action that undoes its staging. */
    public final List<Runnable> undo = new ArrayList<>();

    public final Set<Lock> locks = new LinkedHashSet<>(4);
    public final List<Savepoint> savepoints = new ArrayList<>();

    /** The branches that have started and not finished; empty if it is local. */
    public final List<Branch> branches = new ArrayList<>();

    /** The ids of the send orders in which its operations wait, once it has prepared. */
    public final Set<UUID> sendOrders = new LinkedHashSet<>(4);

    public final Set<Transaction> borrowers = new LinkedHashSet<>(2);

    /** The lengths of the pieces that it has uploaded. */
    public final Map<Long, Integer> uploads = new HashMap<>(2);

    /** The network connections that began it or its branches. */
    public final Map<Object, Long> callers = new HashMap<>(2);

    public @Nullable String login;

    public Owner owner;

    /** The transaction whose locks this one shares, if any; see {@code Borrowing}. */
    public @Nullable Transaction lender;

    /** Its uncommitted definitions. */
    public @Nullable Catalog layer;

    /** Why the broker rolled it back, or <i>doomed</i> it. The transaction is kept until its client has been told. */
    public @Nullable String doom;

    public Alarms.@Nullable Alarm timeout;
    public boolean prepared;

    public String host = "";

    /** The number that operators know it by, and the time. Both are set when it first does work. */
    public long number;

    public long sinceMillis;

    /** How many messages it has received, and whether a RECEIVE statement took any. */
    public int receipts;

    public boolean byStatement;
    public boolean tookSuspect;

    /** When it may take suspects together with other messages, or 0. */
    public long insistsAtMillis;

    /** The last of its requests that was refused: the likely cause of a rollback. */
    public @Nullable String refusal;

    /** The plain groups that its sends will create. */
    public final Set<UUID> newGroups = new HashSet<>(2);

    /** A named point, by how many operations came before it. */
    public record Savepoint(String name, int operations) {}

    public Transaction(long id, Owner owner, boolean hold) {
        this.id = id;
        this.owner = owner;
        this.hold = hold;
    }

    /** Its <i>keeper</i>: the nearest hold among its lenders, which keeps its groups locked after it ends; or null. */
    public @Nullable Transaction keeper() {
        Transaction next = lender;
        while (next != null && !next.hold) {
            next = next.lender;
        }
        return next;
    }

    /** Whether it or one of its lenders has received messages, and so helps to drain a backlog. */
    public boolean isDraining() {
        return receipts > 0 || (lender != null && lender.isDraining());
    }

    public Catalog catalog(Catalog committed) {
        return layer == null ? committed : layer;
    }

    /** Takes back the operations from this index on, and returns them. */
    public List<Operation> unstage(int from) {
        List<Operation> taken = List.copyOf(operations.subList(from, operations.size()));
        for (int i = operations.size() - 1; i >= from; i--) {
            receipts -= operations.remove(i) instanceof Operation.Consume ? 1 : 0;
            undo.remove(i).run();
        }
        return taken;
    }
}
