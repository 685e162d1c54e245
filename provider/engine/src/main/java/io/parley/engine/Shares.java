package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Kind;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Health;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Shares the heap and the disk (LIM-1). Nothing has a fixed part: whatever takes many times what is still free is
 * refused, so the one that grows stops first, and always leaves room for the others.
 */
final class Shares {
    /** How many times the free room a queue or service, a login and a database may take. */
    private static final int OWN_FACTOR = 16;

    private static final int LOGIN_FACTOR = 64;
    private static final int DATABASE_FACTOR = 128;

    /** A consumer must be able to answer, or its backlog could never drain. */
    private static final int DRAINING_FACTOR = 4;

    private static final int MAX_REPORTED = 20;
    private static final long RECENT_MILLIS = 5000;

    /** What open transactions have received. It has a budget of its own, so that it refuses nobody's sends. */
    long receipts;

    private final Core core;
    private final Map<Account.Name, Account> accounts = new HashMap<>();
    private int pruneAt = 1024;
    private long refusedSends;
    private long refusedMillis;
    private String lastRefusal = "";

    Shares(Core core) {
        this.core = core;
    }

    Account ofQueue(String database, String queue) {
        return account(Account.Type.QUEUE, database, queue);
    }

    /** Both sides of a dialog, with their messages, count for its target service. */
    Account ofService(String database, String service) {
        return account(Account.Type.SERVICE, database, service);
    }

    Account of(EndpointInfo info) {
        return ofService(info.database(), info.initiator() ? info.farService() : info.service());
    }

    long freeBytes() {
        return core.settings.memoryBytes() - core.state.estimateBytes();
    }

    /** Lets the caller's send go to the account, or refuses it by name. */
    void admit(Account account, boolean draining) {
        String login = core.caller.login();
        Account payer = login == null ? null : account(Account.Type.LOGIN, "", login);
        BrokerException refusal = whyFull(account, payer, draining);
        if (refusal != null) {
            throw refused(refusal);
        }
        if (account.login != payer && !draining) {
            account.moveTo(payer);
        }
    }

    /** A first reply takes the place of its request, so it fits wherever that did. */
    boolean mayAnswer(Endpoint target) {
        return target.progress.sent() < target.progress.received() && !core.state.hasPendingSends(target);
    }

    BrokerException refused(BrokerException refusal) {
        refusedSends++;
        if (core.nowMillis - refusedMillis >= RECENT_MILLIS) {
            core.host.warn("A send was refused. " + refusal.getMessage());
        }
        refusedMillis = core.nowMillis;
        lastRefusal = refusal.getMessage();
        return refusal;
    }

    @Nullable
    BrokerException whyFull(Account account, @Nullable Account payer, boolean draining) {
        long freeHeap = freeBytes() - selectionBytes(account);
        long freeDisk = core.host.freeDiskBytes();
        long limit = core.settings.memoryBytes();
        if (draining && account.heapBytes < limit / 64) {
            // Even past the limit, as after a start in a smaller heap.
            freeHeap = Math.max(freeHeap, Math.min(limit / 8, freeHeap + limit / 8));
        }
        int factor = draining ? DRAINING_FACTOR : 1;
        BrokerException refusal = whyFull(account, freeHeap, freeDisk, OWN_FACTOR * factor);
        if (refusal == null && payer != null && !draining) {
            refusal = whyFull(payer, freeHeap, freeDisk, LOGIN_FACTOR);
        }
        return refusal != null || draining
                ? refusal
                : whyFull(requireNonNull(account.database), freeHeap, freeDisk, DATABASE_FACTOR);
    }

    /** For a new queue, topic or subscription, which takes next to no disk. */
    void requireDefinitionRoom() {
        if (core.state.definedBytes / DRAINING_FACTOR >= freeBytes()) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap has no room for another queue, topic or subscription. Drop some, receive what is queued, or give the JVM more heap.");
        }
    }

    /** Whether a connection with so many transactions and claims may have another. */
    boolean hasRoomToOpen(int open) {
        return (long) open * Weights.OPEN < Math.max(core.settings.memoryBytes() / 256, freeBytes() / 4);
    }

    boolean hasReceiptRoom(Transaction transaction) {
        long budget = core.settings.memoryBytes() / 8 + Math.max(0, freeBytes()) / 2;
        return transaction.receipts == 0 || (receipts + transaction.receipts) * Weights.OPERATION < budget;
    }

    void requireReceiptRoom(Transaction transaction) {
        if (!hasReceiptRoom(transaction)) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The transaction has received " + transaction.receipts
                            + " messages, and the broker's heap has no room for more. Commit or acknowledge them first.");
        }
    }

    Health.Room report() {
        List<String> refusals = new ArrayList<>();
        BrokerException stalled = core.bodies.stall();
        if (stalled != null) {
            refusals.add(stalled.getMessage());
        }
        long freeHeap = freeBytes();
        long freeDisk = core.host.freeDiskBytes();
        // A little early, since a batch that was refused leaves its account just short of its share.
        accounts.values().stream()
                .filter(each -> each.heapBytes > 0
                        && (freeHeap > 0 || each.heapBytes > core.settings.memoryBytes() / 64)
                        && freeDisk > 0)
                .map(each -> whyFull(
                        each,
                        freeHeap,
                        freeDisk,
                        3
                                * switch (each.name.type()) {
                                    case LOGIN -> LOGIN_FACTOR;
                                    case DATABASE -> DATABASE_FACTOR;
                                    default -> OWN_FACTOR;
                                }
                                / 4))
                .filter(Objects::nonNull)
                .map(BrokerException::getMessage)
                .sorted()
                .limit(MAX_REPORTED)
                .forEach(refusals::add);
        if (refusals.isEmpty() && core.nowMillis - refusedMillis < RECENT_MILLIS && refusedSends > 0) {
            refusals.add("A send has just been refused. " + lastRefusal);
        }
        return new Health.Room(
                core.state.estimateBytes(),
                core.settings.memoryBytes(),
                refusedSends,
                core.deadLetters.count(),
                core.replies.dropped(),
                refusals);
    }

    private @Nullable BrokerException whyFull(Account account, long freeHeap, long freeDisk, int factor) {
        if (account.heapBytes / factor >= freeHeap) {
            return new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap is nearly full, and takes no more messages for " + describe(account)
                            + ", which has " + (account.heapBytes >> 20) + " of its "
                            + (core.settings.memoryBytes() >> 20) + " MiB. " + advice(account)
                            + ", or give the JVM more heap.");
        }
        return account.diskBytes / factor < freeDisk
                ? null
                : new BrokerException(
                        Errors.DISK_FULL,
                        "The broker's disk is nearly full, and takes no more messages for " + describe(account)
                                + ", which has " + (account.diskBytes >> 20) + " MiB there. " + advice(account)
                                + ", or free some space.");
    }

    private long selectionBytes(Account account) {
        if (account.name.type() != Account.Type.QUEUE || account.heapBytes < core.settings.memoryBytes() / 256) {
            return 0;
        }
        QueueState queue = core.state.queue(account.name.database(), account.name.key());
        return (long) Weights.SELECTION * queue.sieves.size() * queue.plainGroups.size();
    }

    private String describe(Account account) {
        Account.Name name = account.name;
        String database = "database '" + name.database() + "'";
        return switch (name.type()) {
            case QUEUE -> core.topics.describe(name.database(), name.key()) + " in " + database;
            case SERVICE -> "service '" + name.key() + "' in " + database;
            case LOGIN -> "login '" + name.key() + "'";
            case DATABASE -> database;
        };
    }

    private String advice(Account account) {
        Account.Name name = account.name;
        return name.type() == Account.Type.SERVICE
                ? "Receive or deliver its messages and end its dialogs"
                : core.state.catalog.find(name.database(), Kind.SUBSCRIPTION, name.key()) != null
                        ? "Receive its messages or unsubscribe it"
                        : "Receive its messages";
    }

    private Account account(Account.Type type, String database, String key) {
        Account.Name name = new Account.Name(type, database, key);
        Account account = accounts.get(name);
        if (account == null) {
            account = new Account(name);
            if (type == Account.Type.QUEUE || type == Account.Type.SERVICE) {
                account.database = account(Account.Type.DATABASE, database, "");
            }
            accounts.put(name, account);
        }
        return account;
    }

    /** Forgets empty accounts. Call between commands, when nothing is about to use one. */
    void prune() {
        if (accounts.size() >= pruneAt) {
            accounts.values().removeIf(each -> each.database != null && each.heapBytes == 0);
            pruneAt = 2 * accounts.size() + 1024;
        }
    }
}
