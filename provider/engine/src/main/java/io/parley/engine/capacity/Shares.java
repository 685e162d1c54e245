package io.parley.engine.capacity;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Subscribers;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.host.Host;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.UsageAccount;
import io.parley.engine.table.Weights;
import io.parley.protocol.Health;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Shares the heap and the disk among queues, services, logins and databases (LIM-1). None has a fixed allowance. Sends
 * are refused to one that already uses many times the room that is still free, so the one that grows is stopped first,
 * and room remains for the others.
 */
public final class Shares {
    /** How many times the free room a queue or service, a login and a database may take. */
    private static final int OWN_FACTOR = 16;

    private static final int LOGIN_FACTOR = 64;
    private static final int DATABASE_FACTOR = 128;

    /**
     * Extra room for a transaction that also receives: a consumer must be able to reply, or its backlog never drains.
     */
    private static final int DRAINING_FACTOR = 4;

    private static final int MAX_REPORTED = 20;
    private static final long RECENT_MILLIS = 5000;

    /** How many messages open transactions have received. These have their own budget, so they never block a send. */
    public long receipts;

    private final Host host;
    private final EngineSettings settings;
    private final State state;
    private final Turn turn;
    private final Subscribers subscribers;
    private final Map<UsageAccount.Name, UsageAccount> accounts = new HashMap<>();
    private int pruneAt = 1024;
    private long refusedSends;
    private long refusedMillis;
    private String lastRefusal = "";

    public Shares(Host host, EngineSettings settings, State state, Turn turn, Subscribers subscribers) {
        this.host = host;
        this.settings = settings;
        this.state = state;
        this.turn = turn;
        this.subscribers = subscribers;
    }

    public UsageAccount ofQueue(String database, String queue) {
        return account(UsageAccount.Type.QUEUE, database, queue);
    }

    /** Both sides of a dialog, with their messages, count for its target service. */
    public UsageAccount ofService(String database, String service) {
        return account(UsageAccount.Type.SERVICE, database, service);
    }

    public UsageAccount of(EndpointInfo info) {
        return ofService(info.database(), info.initiator() ? info.farService() : info.service());
    }

    public long freeBytes() {
        return settings.memoryBytes() - state.estimateBytes();
    }

    /** Checks that the account has room for the caller's send. A refusal names what is full. */
    public void admit(UsageAccount account, boolean draining) {
        String login = turn.caller.login();
        UsageAccount payer = login == null ? null : account(UsageAccount.Type.LOGIN, "", login);
        BrokerException refusal = whyFull(account, payer, draining);
        if (refusal != null) {
            throw refused(refusal);
        }
        if (account.login != payer && !draining) {
            account.moveTo(payer);
        }
    }

    /** Whether a target has sent fewer messages than it received. Its reply then replaces a request, and so fits. */
    public boolean mayAnswer(Endpoint target) {
        return target.progress.sent() < target.progress.received() && !state.hasPendingSends(target);
    }

    BrokerException refused(BrokerException refusal) {
        refusedSends++;
        if (turn.nowMillis - refusedMillis >= RECENT_MILLIS) {
            host.warn("A send was refused. " + refusal.getMessage());
        }
        refusedMillis = turn.nowMillis;
        lastRefusal = refusal.getMessage();
        return refusal;
    }

    public @Nullable BrokerException whyFull(UsageAccount account, @Nullable UsageAccount payer, boolean draining) {
        long freeHeap = freeBytes() - selectionBytes(account);
        long freeDisk = host.freeDiskBytes();
        long limit = settings.memoryBytes();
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

    /** Checks the room for a new queue, topic or subscription, which takes next to no disk. */
    public void requireDefinitionRoom() {
        if (state.definedBytes / DRAINING_FACTOR >= freeBytes()) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap has no room for another queue, topic or subscription. Drop some, receive what is queued, or give the JVM more heap.");
        }
    }

    /** Whether the heap is so far past its limit that only what frees some may go on. */
    public boolean isOverfull() {
        return freeBytes() < -settings.memoryBytes() / 8;
    }

    /** Checks the room for a statement that unpacks idle endpoints all in one turn. */
    public void requireRoomToWake(String database, Predicate<EndpointInfo> reached) {
        long count = state.countPacked(info -> info.database().equals(database) && reached.test(info));
        // Each may wake its far side too.
        long neededBytes = 2 * count * Weights.sideOf(null);
        if (count > 0 && neededBytes - settings.memoryBytes() / 8 > Math.max(0, freeBytes())) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The statement would change " + count + " idle dialogs at once, which may take "
                            + (neededBytes >> 20)
                            + " MiB, and the broker's heap has no room for that. End them first, with END CONVERSATION ... WITH CLEANUP, or give the JVM more heap.");
        }
    }

    /** Whether a connection that has this many transactions and claims open may open another. */
    public boolean hasRoomToOpen(int open) {
        return (long) open * Weights.OPEN < Math.max(settings.memoryBytes() / 256, freeBytes() / 4);
    }

    public boolean hasReceiptRoom(Transaction transaction) {
        long budget = settings.memoryBytes() / 8 + Math.max(0, freeBytes()) / 2;
        return transaction.receipts == 0 || (receipts + transaction.receipts) * Weights.OPERATION < budget;
    }

    public void requireReceiptRoom(Transaction transaction) {
        if (!hasReceiptRoom(transaction)) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The transaction has received " + transaction.receipts
                            + " messages, and the broker's heap has no room for more. Commit or acknowledge them first.");
        }
    }

    /** @param stalled why the disk takes no bodies, or null */
    public Health.Room report(@Nullable BrokerException stalled, long deadLetters, long droppedReplies) {
        List<String> refusals = new ArrayList<>();

        if (stalled != null) {
            refusals.add(stalled.getMessage());
        }
        long freeHeap = freeBytes();
        long freeDisk = host.freeDiskBytes();
        // A little early, since a batch that was refused leaves its account just short of its share.
        accounts.values().stream()
                .filter(each -> each.heapBytes > 0
                        && (freeHeap > 0 || each.heapBytes > settings.memoryBytes() / 64)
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
        if (refusals.isEmpty() && turn.nowMillis - refusedMillis < RECENT_MILLIS && refusedSends > 0) {
            refusals.add("A send has just been refused. " + lastRefusal);
        }
        return new Health.Room(
                state.estimateBytes(), settings.memoryBytes(), refusedSends, deadLetters, droppedReplies, refusals);
    }

    private @Nullable BrokerException whyFull(UsageAccount account, long freeHeap, long freeDisk, int factor) {
        if (account.heapBytes / factor >= freeHeap) {
            return new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap is nearly full, and takes no more messages for " + describe(account)
                            + ", which has " + (account.heapBytes >> 20) + " of its "
                            + (settings.memoryBytes() >> 20) + " MiB. " + advice(account)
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

    private long selectionBytes(UsageAccount account) {
        if (account.name.type() != UsageAccount.Type.QUEUE || account.heapBytes < settings.memoryBytes() / 256) {
            return 0;
        }
        QueueState queue = state.queue(account.name.database(), account.name.key());
        return (long) Weights.SELECTION * queue.selectorIndexes.size() * queue.plainGroups.size();
    }

    private String describe(UsageAccount account) {
        UsageAccount.Name name = account.name;
        String database = "database '" + name.database() + "'";
        return switch (name.type()) {
            case QUEUE -> subscribers.describe(name.database(), name.key()) + " in " + database;
            case SERVICE -> "service '" + name.key() + "' in " + database;
            case LOGIN -> "login '" + name.key() + "'";
            case DATABASE -> database;
        };
    }

    private String advice(UsageAccount account) {
        UsageAccount.Name name = account.name;
        return name.type() == UsageAccount.Type.SERVICE
                ? "Receive or deliver its messages and end its dialogs"
                : state.catalog.find(name.database(), Kind.SUBSCRIPTION, name.key()) != null
                        ? "Receive its messages or unsubscribe it"
                        : "Receive its messages";
    }

    private UsageAccount account(UsageAccount.Type type, String database, String key) {
        UsageAccount.Name name = new UsageAccount.Name(type, database, key);
        UsageAccount account = accounts.get(name);
        if (account == null) {
            account = new UsageAccount(name);
            if (type == UsageAccount.Type.QUEUE || type == UsageAccount.Type.SERVICE) {
                account.database = account(UsageAccount.Type.DATABASE, database, "");
            }
            accounts.put(name, account);
        }
        return account;
    }

    /** Forgets empty accounts. Call between commands, when nothing is about to use one. */
    public void prune() {
        if (accounts.size() >= pruneAt) {
            accounts.values().removeIf(each -> each.database != null && each.heapBytes == 0);
            pruneAt = 2 * accounts.size() + 1024;
        }
    }
}
