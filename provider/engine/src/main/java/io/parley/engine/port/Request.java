package io.parley.engine.port;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Something asked of a broker, answered with an {@code R}. Work happens in a transaction, named by the number that
 * {@link Begin} or {@link XaStart} gave.
 */
public sealed interface Request<R> {
    long NO_TRANSACTION = 0;
    long FOREVER = -1;

    /** The answer of a request that has nothing to tell. */
    enum Done {
        DONE
    }

    /** A request that works inside a transaction, on one database. */
    sealed interface Work<R> extends Request<R> {
        long transaction();

        String database();
    }

    /** A request that only looks. Its answer shows nothing that a crash could take back. */
    sealed interface Query<R> extends Request<R> {}

    /**
     * Starts a transaction.
     *
     * @param lender a transaction whose group locks this one may share
     * @param hold whether it keeps the groups that its borrowers lock, until it ends itself
     */
    record Begin(long lender, boolean hold) implements Request<Long> {}

    /** Commits in one phase. */
    record Commit(long transaction) implements Request<Done> {}

    /** Why received messages go back. */
    enum Blame {
        /** The application failed: counts towards poison handling. */
        FAILED,
        /** The application saw them and is not at fault. */
        INTERRUPTED,
        /** The application never saw them. */
        UNSEEN
    }

    /** Rolls back; harmless if the transaction is gone. */
    record Rollback(long transaction, Blame blame) implements Request<Done> {}

    /** Gives the cause to record if this transaction, or one that borrows from it, rolls back. */
    record Explain(long transaction, String cause) implements Request<Done> {}

    /** Hands what a hold has received to a transaction that borrows from it. */
    record Adopt(long hold, long transaction) implements Request<Done> {}

    /** Ends the waits of a transaction's receives, which then return nothing. */
    record Cancel(long transaction) implements Request<Done> {}

    /** Fails the requests of a transaction that wait for a lock. */
    record Interrupt(long transaction) implements Request<Done> {}

    /** Lets an open transaction share another's group locks until that one ends. */
    record Borrow(long transaction, long lender) implements Request<Done> {}

    /** SAVE TRANSACTION. */
    record Save(long transaction, String savepoint) implements Request<Done> {}

    /** ROLLBACK TRANSACTION to a savepoint. */
    record RollbackTo(long transaction, String savepoint) implements Request<Done> {}

    /** Starts or joins a branch. All branches of a global transaction get the same number. */
    record XaStart(Branch branch, boolean join, long lender, int timeoutSeconds) implements Request<Long> {}

    /** Dooms a branch's transaction. */
    record XaFail(Branch branch) implements Request<Done> {}

    /** Prepares; false means read-only, with no second phase to come. */
    record XaPrepare(Branch branch) implements Request<Boolean> {}

    /** Commits a branch. */
    record XaCommit(Branch branch, boolean onePhase) implements Request<Done> {}

    /** Rolls back a branch. */
    record XaRollback(Branch branch) implements Request<Done> {}

    /** Lists the prepared branches. */
    record XaRecover() implements Query<List<Branch>> {}

    /** BEGIN DIALOG, related to at most one of a dialog and a group. */
    record BeginDialog(
            long transaction,
            String database,
            DialogSpec dialog,
            @Nullable UUID relatedDialog,
            @Nullable UUID relatedGroup)
            implements Work<EndpointView> {}

    /** SEND of encoded {@link Content}. Answers with the handles of the dialogs used. */
    record Send(long transaction, String database, Target target, String type, byte[] content)
            implements Work<List<UUID>> {}

    /** END CONVERSATION: plain, with an error, or with cleanup. */
    record End(
            long transaction,
            String database,
            UUID handle,
            @Nullable ErrorBody error,
            boolean cleanup) implements Work<Done> {}

    /** MOVE CONVERSATION. */
    record Move(long transaction, String database, UUID handle, UUID group) implements Work<Done> {}

    /** BEGIN CONVERSATION TIMER. */
    record StartTimer(long transaction, String database, UUID handle, long timeoutMillis) implements Work<Done> {}

    /**
     * RECEIVE from the first source that has something; with {@code max} 0, GET CONVERSATION GROUP.
     *
     * @param waitForLock whether to outwait {@code waitMillis} for the lock of a named group (GRP-5)
     */
    record Receive(
            long transaction, String database, List<Source> sources, int max, long waitMillis, boolean waitForLock)
            implements Work<Received> {}

    /** Messages of one group, from the source with that index; or, with no group, nothing. */
    record Received(int source, @Nullable UUID group, List<Delivery> messages) {
        public static final Received NOTHING = new Received(0, null, List.of());
    }

    /** Locks a group and answers with the body that holds its state, or 0. */
    record GetGroupState(long transaction, String database, UUID group) implements Work<Long> {}

    /** Locks a group and sets its state to encoded {@link Content}; no bytes clear it. */
    record SetGroupState(long transaction, String database, UUID group, byte[] content) implements Work<Done> {}

    /** What to do with the first message of a failing group. */
    enum Remedy {
        RETRY,
        SKIP,
        DEAD_LETTER
    }

    /** Lets a parked or backed-off group go on. */
    record Mend(long transaction, String database, UUID group, Remedy remedy) implements Work<Done> {}

    /** Runs one definition statement. {@code alone} says that the transaction exists only for definitions. */
    record Define(long transaction, String database, Statement statement, boolean alone) implements Work<Done> {}

    /** Checks that a source exists, creating its queue if asked. Answers with the queue's name. */
    record Resolve(long transaction, String database, Source source) implements Work<String> {}

    /** Looks at an endpoint as the transaction sees it, taking no lock; without a transaction, as committed. */
    record Describe(long transaction, String database, UUID handle) implements Query<EndpointView> {}

    /** Lists the committed endpoints of a database; if {@code waiting}, only those with untransmitted messages. */
    record ListEndpoints(String database, boolean waiting, int max) implements Query<List<EndpointView>> {}

    /** Lists the oldest rows of a queue, taking no lock (QUE-2). */
    record Browse(String database, String queue, int max) implements Query<List<Delivery>> {}

    /** A group whose last delivery failed. */
    record FailingGroup(UUID group, String queue, @Nullable String key, int failures, boolean parked, String cause) {}

    /** Lists the groups that are parked or backing off. */
    record ListFailingGroups(String database, int max) implements Query<List<FailingGroup>> {}

    /** Lists the definitions of one kind, built-in ones aside, as the transaction sees them if there is one. */
    record ListDefinitions(long transaction, String database, Kind kind) implements Query<List<Definition>> {}

    /** Totals for the instance. Dead letters are counted since it started. */
    record Totals(int endpoints, int groups, int bodies, int transactions, long deadLetters) {}

    /** Asks for the totals. */
    record Count() implements Query<Totals> {}
}
