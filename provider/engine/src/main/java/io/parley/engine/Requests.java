package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.state.Call;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Waiter;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Done;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Hands each request to the part that answers it. */
final class Requests {
    private final State state;
    private final Transactions transactions;
    private final Map<Class<?>, Function<Waiter<?>, Object>> handlers = new HashMap<>();

    Requests(State state, Transactions transactions) {
        this.state = state;
        this.transactions = transactions;
    }

    Object handle(Waiter<?> waiter) {
        if (waiter.cancelled
                && (waiter.request instanceof Request.Receive || waiter.request instanceof Request.Activate)) {
            return Request.Received.NOTHING;
        }
        if (waiter.interrupted) {
            throw new BrokerException(
                    Errors.ILLEGAL_STATE,
                    "The thread was interrupted while it waited for a lock. The call did nothing.");
        }
        return requireNonNull(handlers.get(waiter.request.getClass())).apply(waiter);
    }

    <R, Q extends Request<R>> void ask(Class<Q> type, Function<Q, R> handler) {
        handlers.put(type, waiter -> handler.apply(type.cast(waiter.request)));
    }

    <Q extends Request<Done>> void run(Class<Q> type, Consumer<Q> handler) {
        ask(type, request -> {
            handler.accept(request);
            return Done.DONE;
        });
    }

    <R, Q extends Request.Work<R>> void work(Class<Q> type, BiFunction<Q, Call, R> handler) {
        handlers.put(type, waiter -> {
            Q request = type.cast(waiter.request);
            Transaction transaction = transactions.open(request.transaction());
            if (transaction.operations.size() >= Limits.TRANSACTION_OPERATIONS) {
                throw new BrokerException(
                        Errors.LIMIT,
                        "The transaction has reached the limit of " + Limits.TRANSACTION_OPERATIONS
                                + " operations. Commit it, and go on in another.");
            }
            Catalog catalog = transaction.catalog(state.catalog);
            String database = catalog.requireDatabase(request.database());
            return handler.apply(request, new Call(transaction, database, catalog, waiter));
        });
    }

    /** Registers a handler that is given the {@code Waiter}, and not only its request. */
    void await(Class<?> type, Function<Waiter<?>, Object> handler) {
        handlers.put(type, handler);
    }
}
