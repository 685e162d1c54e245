package io.parley.engine.inspect;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.access.Access;
import io.parley.engine.access.Subscribers;
import io.parley.engine.access.Tracer;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.messaging.Activations;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.Owner;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.Health;
import io.parley.protocol.OpenWorkView;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who has work open, for operators to see and to end. */
public final class OpenWork {
    private static final int MAX_NAMED = 5;
    private static final int MAX_SEARCHED = 1000;

    private final Tracer trace;
    private final State state;
    private final Subscribers subscribers;
    private final Access access;
    private final Transactions transactions;
    private final Activations activations;

    public OpenWork(
            Tracer trace,
            State state,
            Subscribers subscribers,
            Access access,
            Transactions transactions,
            Activations activations) {
        this.trace = trace;
        this.state = state;
        this.subscribers = subscribers;
        this.access = access;
        this.transactions = transactions;
        this.activations = activations;
    }

    public List<OpenWorkView> list() {
        access.requireServerState();
        return families().values().stream()
                .sorted(Comparator.comparingLong(family -> family.get(0).number))
                .limit(Health.MAX_ROWS)
                .map(this::describe)
                .toList();
    }

    public void end(long number) {
        access.requireServer();
        List<Transaction> family = families().values().stream()
                .filter(each -> each.stream().anyMatch(member -> member.number == number))
                .findFirst()
                .orElseThrow(
                        () -> new BrokerException(
                                Errors.XA_UNKNOWN_BRANCH,
                                "No open transaction has the number " + number
                                        + ". It has ended or is prepared: see sys.dm_broker_transactions and sys.dm_tran_in_doubt."));
        trace.operated(
                "",
                "rolled back transaction " + number + " of " + requireNonNullElse(family.get(0).login, "sa") + " from "
                        + family.get(0).host + ".");
        Owner owner = family.get(0).owner;
        for (Transaction member :
                transactions.all().stream().filter(each -> each.owner == owner).toList()) {
            transactions.doom(member, "an operator ended it", Request.Blame.INTERRUPTED);
            activations.ended(member);
        }
    }

    /**
     * The open transactions that have done work, by the owner of their locks, oldest first. Prepared ones are left out,
     * since their transaction manager ends them.
     */
    private Map<Owner, List<Transaction>> families() {
        Map<Owner, List<Transaction>> families = transactions.all().stream()
                .filter(each -> each.prepared || !each.operations.isEmpty() || !each.locks.isEmpty())
                .sorted(Comparator.comparingLong(each -> each.number))
                .collect(Collectors.groupingBy(each -> each.owner));
        families.values().removeIf(family -> family.stream().anyMatch(each -> each.prepared));
        return families;
    }

    private OpenWorkView describe(List<Transaction> family) {
        Set<Group> groups = new LinkedHashSet<>();
        boolean blocks = false;
        int received = 0;
        int sent = 0;
        for (Transaction member : family) {
            received += member.receipts;
            sent += member.operations.size() - member.receipts;
            for (Lock lock : member.locks.stream().limit(MAX_SEARCHED).toList()) {
                blocks |= !lock.waiters.isEmpty() || (lock instanceof Group group && group.isOffered());
                if (lock instanceof Group group) {
                    groups.add(group);
                }
            }
            member.operations.stream()
                    .limit(MAX_NAMED)
                    .filter(Operation.Consume.class::isInstance)
                    .flatMap(each -> Stream.ofNullable(state.subqueue(((Operation.Consume) each).subqueue())))
                    .forEach(subqueue -> groups.add(subqueue.group));
        }
        Transaction first = family.get(0);
        return new OpenWorkView(
                first.number,
                first.login,
                first.host,
                first.sinceMillis,
                received,
                sent,
                groups.stream().map(this::describe).distinct().limit(MAX_NAMED).toList(),
                blocks);
    }

    private String describe(Group group) {
        GroupInfo info = group.info;
        String what = info.key() != null && access.mayBrowse(info.database(), info.queue())
                ? "key '" + info.key() + "'"
                : info.shared() ? "messages" : "group " + group.id;
        return what + " on " + subscribers.describe(info.database(), info.queue());
    }
}
