package io.parley.engine;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Health;
import io.parley.engine.port.Holder;
import io.parley.engine.port.Request;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who has work open, for operators to see and to end. */
final class Holders {
    private static final int MAX_NAMED = 5;
    private static final int MAX_SEARCHED = 1000;

    private final Core core;
    private long lastNumber;

    Holders(Core core) {
        this.core = core;
    }

    /** Numbers follow the clock, so that one from before a restart names nothing. */
    void working(Transaction transaction) {
        if (transaction.number == 0) {
            lastNumber = Math.max(lastNumber + 1, core.nowMillis * 1000);
            transaction.number = lastNumber;
            transaction.sinceMillis = core.nowMillis;
        }
    }

    List<Holder> list() {
        core.access.requireServerState();
        return families().values().stream()
                .sorted(Comparator.comparingLong(family -> family.get(0).number))
                .limit(Health.MAX_ROWS)
                .map(this::describe)
                .toList();
    }

    void end(long number) {
        core.access.requireServer();
        List<Transaction> family = families().values().stream()
                .filter(each -> each.stream().anyMatch(member -> member.number == number))
                .findFirst()
                .orElseThrow(
                        () -> new BrokerException(
                                Errors.XA_UNKNOWN_BRANCH,
                                "No open transaction has the number " + number
                                        + ". It has ended or is prepared: see sys.dm_broker_transactions and sys.dm_tran_in_doubt."));
        core.host.warn("An operator rolled back transaction " + number + " of "
                + requireNonNullElse(family.get(0).login, "sa") + " from " + family.get(0).host + ".");
        Owner owner = family.get(0).owner;
        for (Transaction member : core.transactions.all().stream()
                .filter(each -> each.owner == owner)
                .toList()) {
            core.transactions.doom(member, "an operator ended it", Request.Blame.INTERRUPTED);
            core.activations.ended(member);
        }
    }

    /** Those that have work, by the owner of their locks and oldest first. One that has prepared is its manager's to end. */
    private Map<Owner, List<Transaction>> families() {
        Map<Owner, List<Transaction>> families = core.transactions.all().stream()
                .filter(each -> each.prepared || !each.operations.isEmpty() || !each.locks.isEmpty())
                .sorted(Comparator.comparingLong(each -> each.number))
                .collect(Collectors.groupingBy(each -> each.owner));
        families.values().removeIf(family -> family.stream().anyMatch(each -> each.prepared));
        return families;
    }

    private Holder describe(List<Transaction> family) {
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
                    .flatMap(each -> Stream.ofNullable(core.state.lane(((Operation.Consume) each).lane())))
                    .forEach(lane -> groups.add(lane.group));
        }
        Transaction first = family.get(0);
        return new Holder(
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
        String what = info.key() != null && core.access.mayBrowse(info.database(), info.queue())
                ? "key '" + info.key() + "'"
                : info.shared() ? "messages" : "group " + group.id;
        return what + " on " + core.topics.describe(info.database(), info.queue());
    }
}
