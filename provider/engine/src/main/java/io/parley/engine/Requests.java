package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Catalog;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.JoinRequest;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Done;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Hands each request to the part that answers it. */
final class Requests {
    private final Core core;
    private final Map<Class<?>, Function<Waiter<?>, Object>> handlers = new HashMap<>();

    /** What a handler of work is given besides its request. */
    record Call(Transaction transaction, String database, Catalog catalog, Waiter<?> waiter) {}

    Requests(Core core) {
        this.core = core;
        ask(Request.Begin.class, r -> core.transactions.begin(r));
        run(Request.Commit.class, r -> core.transactions.commit(r));
        run(Request.Rollback.class, r -> core.transactions.rollback(r));
        run(Request.Explain.class, r -> core.transactions.explain(r));
        run(Request.Adopt.class, r -> core.transactions.adopt(r));
        run(Request.Cancel.class, r -> core.transactions.cancel(r));
        run(Request.Interrupt.class, r -> core.transactions.interrupt(r));
        run(Request.Borrow.class, r -> core.transactions.borrow(r));
        run(Request.Doom.class, r -> core.transactions.doom(r));
        run(Request.Save.class, r -> core.transactions.save(r));
        run(Request.RollbackTo.class, r -> core.transactions.rollbackTo(r));
        ask(Request.XaStart.class, r -> core.branches.start(r));
        run(Request.XaFail.class, r -> core.branches.fail(r.branch()));
        ask(Request.XaPrepare.class, r -> core.branches.prepare(r.branch()));
        run(Request.XaCommit.class, r -> core.branches.commit(r));
        run(Request.XaRollback.class, r -> core.branches.rollback(r.branch()));
        ask(Request.XaRecover.class, r -> core.heuristics.recover());
        run(Request.XaForget.class, r -> core.heuristics.forget(r.branch()));
        run(Request.Decide.class, r -> core.heuristics.decide(r));
        ask(Request.ListInDoubt.class, r -> core.heuristics.list());
        ask(Request.ListTransactions.class, r -> core.holders.list());
        run(Request.EndTransaction.class, r -> core.holders.end(r.number()));
        handleJoins();
        ask(Request.Outcome.class, r -> core.state.receipts.committed(r));
        run(Request.TakeLeased.class, r -> core.leases.take(r));
        handlers.put(
                Request.AwaitRecall.class,
                waiter -> core.leases.awaitRecall(((Request.AwaitRecall) waiter.request).lease(), waiter));

        run(Request.ClaimClientId.class, r -> core.claims.clientId(r));
        run(Request.CreateTemporary.class, r -> core.claims.temporary(r));
        ask(Request.Subscribe.class, r -> core.claims.subscribe(r));
        run(Request.Release.class, r -> core.claims.release(r.claim()));
        run(Request.Unsubscribe.class, r -> core.topics.unsubscribe(r));
        run(Request.Disconnect.class, r -> core.callers.disconnect());
        run(Request.RequireControl.class, r -> {
            if (r.database() == null) {
                core.access.requireServer();
            } else {
                core.access.requireDatabase(core.state.catalog.requireDatabase(r.database()));
            }
        });
        ask(Request.Use.class, r -> {
            core.state.catalog.requireDatabase(r.database());
            return core.state.stamp;
        });
        ask(Request.FindLogin.class, r -> core.queries.login(r));
        ask(Request.Locate.class, r -> core.queries.locate(r));

        work(Request.Upload.class, (r, call) -> core.bodies.upload(r, call));
        work(Request.BeginDialog.class, (r, call) -> core.conversations.begin(r, call));
        work(Request.End.class, (r, call) -> core.conversations.end(r, call));
        work(Request.Move.class, (r, call) -> core.conversations.move(r, call));
        work(Request.StartTimer.class, (r, call) -> core.conversations.startTimer(r, call));
        work(Request.Send.class, (r, call) -> core.sends.send(r, call));
        work(Request.Activate.class, (r, call) -> core.activations.activate(r, call));
        work(Request.Receive.class, (r, call) -> core.receives.receive(r, call));
        work(
                Request.Resolve.class,
                (r, call) ->
                        core.receives.resolve(r.source(), call).definition().name());
        work(Request.GetGroupState.class, (r, call) -> core.groups.state(r, call));
        work(Request.SetGroupState.class, (r, call) -> core.groups.setState(r, call));
        work(Request.Mend.class, (r, call) -> core.poison.mend(r, call));
        work(Request.Define.class, (r, call) -> core.definer.define(r, call));
        ask(Request.Describe.class, r -> core.queries.describe(r));
        ask(Request.ListEndpoints.class, r -> core.queries.endpoints(r));
        ask(Request.Browse.class, r -> core.queries.browse(r));
        ask(Request.ListFailingGroups.class, r -> core.queries.failingGroups(r));
        ask(Request.ListDefinitions.class, r -> core.queries.definitions(r));
        ask(Request.Survey.class, r -> core.examiner.survey());
        ask(Request.Probe.class, r -> core.examiner.probe(r));
        ask(Request.GetHealth.class, r -> core.examiner.health());
        ask(Request.GetStory.class, r -> core.examiner.story(r));
        ask(Request.Trace.class, r -> core.trace.read(r));
        ask(Request.GetProfile.class, r -> core.transportCatalog.profile(r));
        handlers.put(
                Request.Inspect.class, waiter -> core.listings.list(((Request.Inspect<?>) waiter.request).listing()));
        ask(Request.Count.class, r -> core.queries.totals());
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

    private void handleJoins() {
        ask(JoinRequest.Prepare.class, r -> core.joins.prepare(r));
        ask(JoinRequest.FindSource.class, r -> core.joins.source(r));
        ask(JoinRequest.ListDuties.class, r -> core.joins.duties(r.external()));
        ask(JoinRequest.GetLatest.class, r -> core.joins.latest(r.identity()));
        run(JoinRequest.Probed.class, r -> core.joins.probed(r));
        run(JoinRequest.Finish.class, r -> core.joins.finish(r.branch()));
        ask(JoinRequest.Sweep.class, r -> core.joins.sweep(r));
        run(JoinRequest.Stall.class, r -> core.joins.stall(r));
        run(JoinRequest.Halt.class, r -> core.joins.halt(r));
        ask(JoinRequest.ListHalts.class, r -> core.joins.halts());
        ask(JoinRequest.GetVerdict.class, r -> core.joins.verdict(r.branch()));
        ask(JoinRequest.RaiseFormat.class, r -> core.formats.raise());
    }

    private <R, Q extends Request<R>> void ask(Class<Q> type, Function<Q, R> handler) {
        handlers.put(type, waiter -> handler.apply(type.cast(waiter.request)));
    }

    private <Q extends Request<Done>> void run(Class<Q> type, Consumer<Q> handler) {
        ask(type, request -> {
            handler.accept(request);
            return Done.DONE;
        });
    }

    private <R, Q extends Request.Work<R>> void work(Class<Q> type, BiFunction<Q, Call, R> handler) {
        handlers.put(type, waiter -> {
            Q request = type.cast(waiter.request);
            Transaction transaction = core.transactions.open(request.transaction());
            if (transaction.operations.size() >= Limits.TRANSACTION_OPERATIONS) {
                throw new BrokerException(
                        Errors.LIMIT,
                        "The transaction has reached the limit of " + Limits.TRANSACTION_OPERATIONS
                                + " operations. Commit it, and go on in another.");
            }
            Catalog catalog = transaction.catalog(core.state);
            String database = catalog.requireDatabase(request.database());
            return handler.apply(request, new Call(transaction, database, catalog, waiter));
        });
    }
}
