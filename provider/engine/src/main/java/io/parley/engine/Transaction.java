package io.parley.engine;

import io.parley.engine.catalog.Catalog;
import io.parley.engine.log.Operation;
import io.parley.engine.port.Branch;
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
final class Transaction {
    final long id;

    final boolean hold;
    final List<Operation> operations = new ArrayList<>();

    /** For each operation, what takes back its staging. */
    final List<Runnable> undo = new ArrayList<>();

    final Set<Lock> locks = new LinkedHashSet<>(4);
    final List<Savepoint> savepoints = new ArrayList<>();

    /** The branches that have started and not finished; empty if it is local. */
    final List<Branch> branches = new ArrayList<>();

    /** The lines in which it has places, once prepared. */
    final Set<UUID> lines = new LinkedHashSet<>(4);

    final Set<Transaction> borrowers = new LinkedHashSet<>(2);

    /** The lengths of the pieces that it has uploaded. */
    final Map<Long, Integer> uploads = new HashMap<>(2);

    /** The network connections that began it or its branches. */
    final Map<Object, Long> callers = new HashMap<>(2);

    @Nullable
    String login;

    Owner owner;

    @Nullable
    Transaction lender;

    /** Its uncommitted definitions. */
    @Nullable
    Catalog layer;

    /** Why the broker rolled it back; it stays until its client has heard. */
    @Nullable
    String doom;

    Alarms.@Nullable Alarm timeout;
    boolean prepared;

    String host = "";

    /** Set when it first works: what operators know it by, and the time. */
    long number;

    long sinceMillis;

    /** How many messages it has received, and whether a RECEIVE statement took any. */
    int receipts;

    boolean byStatement;
    boolean tookSuspect;

    /** When it may take suspects together with other messages, or 0. */
    long insistsAtMillis;

    /** The last of its requests that was refused: the likely cause of a rollback. */
    @Nullable
    String refusal;

    /** The plain groups that its sends will create. */
    final Set<UUID> newGroups = new HashSet<>(2);

    record Savepoint(String name, int operations) {}

    Transaction(long id, Owner owner, boolean hold) {
        this.id = id;
        this.owner = owner;
        this.hold = hold;
    }

    /** The hold that keeps the groups that it locks. */
    @Nullable
    Transaction keeper() {
        Transaction next = lender;
        while (next != null && !next.hold) {
            next = next.lender;
        }
        return next;
    }

    /** Whether it, or the delivery that caused it, takes messages away. */
    boolean isDraining() {
        return receipts > 0 || (lender != null && lender.isDraining());
    }

    Catalog catalog(State state) {
        return layer == null ? state.catalog : layer;
    }

    /** Takes back the operations from this index on, and returns them. */
    List<Operation> unstage(int from) {
        List<Operation> taken = List.copyOf(operations.subList(from, operations.size()));
        for (int i = operations.size() - 1; i >= from; i--) {
            operations.remove(i);
            undo.remove(i).run();
        }
        return taken;
    }

    void unstageFirst() {
        operations.remove(0);
        undo.remove(0).run();
    }
}
