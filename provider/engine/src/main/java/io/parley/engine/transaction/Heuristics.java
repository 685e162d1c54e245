package io.parley.engine.transaction;

import io.parley.engine.access.Access;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Branch;
import io.parley.protocol.InDoubt;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Branches in doubt, and what an operator decides about them. Their transaction manager is told as XA requires. */
public final class Heuristics {
    private static final int MAX_DESTINATIONS = 8;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Access access;
    private final Branches branches;
    private final JoinedCommits joinedCommits;

    public Heuristics(
            Host host,
            State state,
            Turn turn,
            Recorder recorder,
            Access access,
            Branches branches,
            JoinedCommits joinedCommits) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.access = access;
        this.branches = branches;
        this.joinedCommits = joinedCommits;
    }

    public List<Branch> recover() {
        return Stream.concat(
                        state.prepared.values().stream()
                                .filter(each ->
                                        isCallers(each.login()) && !joinedCommits.isBeyondManager(each.branch()))
                                .map(Change.Prepared::branch),
                        state.decided.values().stream()
                                .filter(each -> isCallers(each.login()))
                                .map(Change.Decided::branch))
                .toList();
    }

    public List<InDoubt> list() {
        access.requireServer();
        return Stream.concat(
                        state.prepared.values().stream().map(this::describe),
                        state.decided.values().stream()
                                .map(each -> new InDoubt(
                                        each.branch(),
                                        each.atMillis(),
                                        each.committed(),
                                        each.login(),
                                        0,
                                        0,
                                        List.of(),
                                        null)))
                .toList();
    }

    public void decide(OperatorRequest.Decide request) {
        access.requireServer();
        Branch branch = request.branch();
        report(branch);
        Change.Prepared prepared = state.prepared.get(branch);
        if (prepared == null) {
            throw new BrokerException(
                    Errors.XA_UNKNOWN_BRANCH, "XA branch " + branch + " is not in doubt. List those that are.");
        }
        joinedCommits.checkDecision(branch, request.commit());
        boolean managerWillAsk = !joinedCommits.isBeyondManager(branch);
        branches.resolve(branches.inDoubt(branch), branch, request.commit(), Request.Blame.INTERRUPTED);
        if (managerWillAsk) {
            recorder.emit(new Change.Decided(branch, request.commit(), prepared.login(), turn.nowMillis));
        }
        host.warn(decision(branch, request.commit()));
    }

    /** Fails if an operator has completed the branch. */
    void report(Branch branch) {
        Change.Decided decided = state.decided.get(branch);
        if (decided != null && isCallers(decided.login())) {
            throw new BrokerException(
                    decided.committed() ? Errors.HEURISTIC_COMMIT : Errors.HEURISTIC_ROLLBACK,
                    decision(branch, decided.committed()));
        }
    }

    public void forget(Branch branch) {
        Change.Decided decided = state.decided.get(branch);
        if (decided == null || !isCallers(decided.login())) {
            throw new BrokerException(
                    state.prepared.containsKey(branch) ? Errors.XA_PROTOCOL : Errors.XA_UNKNOWN_BRANCH,
                    "XA branch " + branch + " was not completed by an operator, so there is nothing to forget.");
        }
        recorder.emit(new Change.Forgotten(branch));
    }

    private boolean isCallers(@Nullable String login) {
        return access.controlsServer() || turn.caller.actsFor(login);
    }

    private InDoubt describe(Change.Prepared prepared) {
        Transaction transaction = branches.inDoubt(prepared.branch());
        List<Operation> operations = new ArrayList<>(prepared.operations());
        for (UUID sendOrder : transaction.sendOrders) {
            state.sendOrder(sendOrder).places.stream()
                    .filter(place -> prepared.branch().equals(place.branch))
                    .forEach(place -> operations.add(place.operation));
        }
        int received = (int)
                operations.stream().filter(Operation.Consume.class::isInstance).count();
        List<String> destinations = operations.stream()
                .map(this::destinationOf)
                .filter(name -> !name.isEmpty())
                .toList();
        return new InDoubt(
                prepared.branch(),
                prepared.atMillis(),
                null,
                prepared.login(),
                received,
                destinations.size() - received,
                destinations.stream().distinct().limit(MAX_DESTINATIONS).toList(),
                joinedCommits.waitsFor(prepared.branch()));
    }

    /** Names the destination of an operation; empty if it is neither a send nor a receive. */
    private String destinationOf(Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Subqueue subqueue = state.subqueue(consume.subqueue());
            return subqueue == null ? "(dropped)" : subqueue.group.info.queue();
        } else if (operation instanceof Operation.Send send) {
            Endpoint endpoint = state.endpoints.get(send.handle());
            return endpoint == null ? "dialog:" + send.handle() : "service:" + endpoint.info.farService();
        } else if (operation instanceof Operation.SendManaged send) {
            return "service:" + send.dialog().to();
        }
        return operation instanceof Operation.Enqueue enqueue ? enqueue.group().queue() : "";
    }

    private static String decision(Branch branch, boolean committed) {
        return "An operator has " + (committed ? "committed" : "rolled back") + " XA branch " + branch
                + ". Check that the transaction's other resources agree.";
    }
}
