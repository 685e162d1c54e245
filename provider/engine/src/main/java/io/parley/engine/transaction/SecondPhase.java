package io.parley.engine.transaction;

import io.parley.engine.state.Transaction;
import io.parley.protocol.Branch;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;

/** Commits or rolls back an XA branch at its transaction manager's word. */
public final class SecondPhase {
    private final Transactions transactions;
    private final Branches branches;
    private final JoinedCommits joinedCommits;
    private final Heuristics heuristics;

    public SecondPhase(
            Transactions transactions, Branches branches, JoinedCommits joinedCommits, Heuristics heuristics) {
        this.transactions = transactions;
        this.branches = branches;
        this.joinedCommits = joinedCommits;
        this.heuristics = heuristics;
    }

    public void commit(Request.XaCommit request) {
        heuristics.report(request.branch());
        Transaction transaction = branches.find(request.branch());
        if (transaction.prepared && !request.onePhase()) {
            if (!joinedCommits.defers(request.branch(), true)) {
                branches.resolve(transaction, request.branch(), true, Blame.FAILED);
            }
        } else if (request.onePhase() && !transaction.prepared && transaction.branches.size() == 1) {
            transactions.commit(transaction, request.slot(), request.number());
        } else {
            throw new BrokerException(
                    Errors.XA_PROTOCOL,
                    "XA branch " + request.branch()
                            + (request.onePhase()
                                    ? " cannot commit in one phase: it is prepared, or its transaction has other branches."
                                    : " must be prepared before it commits in two phases."));
        }
    }

    public void rollback(Branch branch) {
        heuristics.report(branch);
        Transaction transaction = branches.find(branch);
        if (!transaction.prepared) {
            branches.leave(transaction, branch, "its transaction manager rolled it back", Blame.FAILED);
        } else if (!joinedCommits.defers(branch, false)) {
            branches.resolve(transaction, branch, false, Blame.FAILED);
        }
    }
}
