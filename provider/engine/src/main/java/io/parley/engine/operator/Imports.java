package io.parley.engine.operator;

import io.parley.engine.access.Tracer;
import io.parley.engine.commit.Formats;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Ids;
import io.parley.engine.transaction.LockWaits;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Place;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.UUID;

/** Remembers how far the import of a file has come, in the commits of its messages, so that it can go on from there (OPS-3). */
public final class Imports {
    private final State state;
    private final Tracer trace;
    private final Locks locks;
    private final Staging staging;
    private final Formats formats;
    private final LockWaits lockWaits;
    private final Transactions transactions;
    private final Destinations destinations;

    public Imports(
            State state,
            Tracer trace,
            Locks locks,
            Staging staging,
            Formats formats,
            LockWaits lockWaits,
            Transactions transactions,
            Destinations destinations) {
        this.state = state;
        this.trace = trace;
        this.locks = locks;
        this.staging = staging;
        this.formats = formats;
        this.lockWaits = lockWaits;
        this.transactions = transactions;
        this.destinations = destinations;
    }

    public OperatorRequest.ImportPoint get(OperatorRequest.GetImport request, Waiter<?> waiter) {
        Change.Imported known = state.imports.get(idOf(request.database(), request.to(), request.digest(), waiter));
        return new OperatorRequest.ImportPoint(known == null ? 0 : known.lines(), known == null ? 0 : known.atMillis());
    }

    public Request.Done mark(OperatorRequest.MarkImport request, Waiter<?> waiter) {
        Transaction transaction = transactions.open(request.transaction());
        UUID id = idOf(request.database(), request.to(), request.digest(), waiter);
        // So that two imports of one file cannot both find the same line next.
        lockWaits.acquire(locks.catalog, transaction, waiter);
        Change.Imported known = state.imports.get(id);
        if ((known == null ? 0 : known.lines()) != request.from()) {
            throw new BrokerException(
                    Errors.IN_USE,
                    "Another import of this file, or of one with its name, to " + request.to()
                            + " is running. Let that one finish.");
        }
        staging.stage(transaction, new Operation.MarkImport(id, request.through()));
        if (request.deed() != null) {
            Limits.check("The deed", request.deed().length(), Limits.DESCRIPTION_CHARS, "characters", Errors.LIMIT);
            trace.operated(Kind.DATABASE.key(request.database()), request.deed());
        }
        return Request.Done.DONE;
    }

    private UUID idOf(String database, Place to, UUID digest, Waiter<?> waiter) {
        formats.require("An import");
        try {
            destinations.aim(new OperatorRequest.Aim(database, to, null, null), waiter);
        } catch (BrokerException refusal) {
            // The import's own messages may have filled the queue.
            if (refusal.number() != Errors.LIMIT) {
                throw refusal;
            }
        }
        return Ids.derive(
                Kind.DATABASE.key(database),
                to.sort(),
                to.sort() == Place.Sort.SERVICE ? to.name() : Kind.QUEUE.key(to.name()),
                digest);
    }
}
