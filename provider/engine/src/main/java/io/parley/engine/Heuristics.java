package io.parley.engine;

import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.port.Branch;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.InDoubt;
import io.parley.engine.port.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Branches in doubt, and what an operator decides about them. Their transaction manager is told as XA requires. */
final class Heuristics {
    private static final int MAX_DESTINATIONS = 8;

    private final Core core;

    Heuristics(Core core) {
        this.core = core;
    }

    List<Branch> recover() {
        return Stream.concat(
                        core.state.prepared.values().stream()
                                .filter(each -> isCallers(each.login()) && !core.joins.isBeyondManager(each.branch()))
                                .map(Change.Prepared::branch),
                        core.state.decided.values().stream()
                                .filter(each -> isCallers(each.login()))
                                .map(Change.Decided::branch))
                .toList();
    }

    List<InDoubt> list() {
        core.access.requireServer();
        return Stream.concat(
                        core.state.prepared.values().stream().map(this::describe),
                        core.state.decided.values().stream()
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

    void decide(Request.Decide request) {
        core.access.requireServer();
        Branch branch = request.branch();
        report(branch);
        Change.Prepared prepared = core.state.prepared.get(branch);
        if (prepared == null) {
            throw new BrokerException(
                    Errors.XA_UNKNOWN_BRANCH, "XA branch " + branch + " is not in doubt. List those that are.");
        }
        core.joins.checkDecision(branch, request.commit());
        boolean managerWillAsk = !core.joins.isBeyondManager(branch);
        core.branches.resolve(core.branches.inDoubt(branch), branch, request.commit(), Request.Blame.INTERRUPTED);
        if (managerWillAsk) {
            core.emit(new Change.Decided(branch, request.commit(), prepared.login(), core.nowMillis));
        }
        core.host.warn(decision(branch, request.commit()));
    }

    /** Fails if an operator has completed the branch. */
    void report(Branch branch) {
        Change.Decided decided = core.state.decided.get(branch);
        if (decided != null && isCallers(decided.login())) {
            throw new BrokerException(
                    decided.committed() ? Errors.HEURISTIC_COMMIT : Errors.HEURISTIC_ROLLBACK,
                    decision(branch, decided.committed()));
        }
    }

    void forget(Branch branch) {
        Change.Decided decided = core.state.decided.get(branch);
        if (decided == null || !isCallers(decided.login())) {
            throw new BrokerException(
                    core.state.prepared.containsKey(branch) ? Errors.XA_PROTOCOL : Errors.XA_UNKNOWN_BRANCH,
                    "XA branch " + branch + " was not completed by an operator, so there is nothing to forget.");
        }
        core.emit(new Change.Forgotten(branch));
    }

    private boolean isCallers(@Nullable String login) {
        return core.access.controlsServer() || core.caller.actsFor(login);
    }

    private InDoubt describe(Change.Prepared prepared) {
        Transaction transaction = core.branches.inDoubt(prepared.branch());
        List<Operation> operations = new ArrayList<>(prepared.operations());
        for (UUID line : transaction.lines) {
            core.state.line(line).places.stream()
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
                core.joins.waitsFor(prepared.branch()));
    }

    /** Empty for what is neither a send nor a receive. */
    private String destinationOf(Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Lane lane = core.state.lane(consume.lane());
            return lane == null ? "(dropped)" : lane.group.info.queue();
        } else if (operation instanceof Operation.Send send) {
            Endpoint endpoint = core.state.endpoints.get(send.handle());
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
