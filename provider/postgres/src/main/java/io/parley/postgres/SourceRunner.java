package io.parley.postgres;

import io.parley.jms.Background;
import io.parley.protocol.Branch;
import io.parley.protocol.Health;
import io.parley.protocol.Health.RelayState;
import io.parley.protocol.Join;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that serves one source: it installs, claims, and then relays until anything fails, and starts again. */
final class SourceRunner {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRunner.class);

    private static final int NETWORK_MILLIS = 60_000;
    private static final long MAX_RETRY_MILLIS = 3000;

    // It polls, since NOTIFY would take a global lock at every commit, and rule out prepared transactions.
    private static final long MIN_POLL_MILLIS = 4;
    private static final long MAX_POLL_MILLIS = 250;

    /** An idle relay waits this part of the time for which it has been idle. */
    private static final int IDLE_PART = 20;

    /** A smaller batch shows that the relay has caught up, so it lets the next one gather. */
    private static final int FULL_BATCH = 100;

    final String database;
    final Definition.DataSource source;
    final SourceStatus status;

    private final SourceContext context;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile List<Join.Binding> bindings = List.of();
    private volatile @Nullable OutboxClaim claim;

    /** A {@code java:} location may lead to any product, and then has nothing to report. */
    private volatile boolean postgres;

    SourceRunner(SourceContext context) {
        this.context = context;
        this.database = context.database();
        this.source = context.source();
        this.status = new SourceStatus(context);
        this.postgres = PostgresSources.isLocation(source.location());
    }

    void start() {
        Background.run(this::run);
    }

    void bind(List<Join.Binding> next) {
        bindings = next;
    }

    Health.@Nullable Outbox report() {
        return postgres || !bindings.isEmpty() ? status.report(bindings.size()) : null;
    }

    void stop() {
        stopping.countDown();
    }

    boolean awaitEnd(long nanos) {
        return await(ended, nanos);
    }

    void abort() {
        OutboxClaim held = claim;
        if (held != null) {
            held.abort();
        }
    }

    private void run() {
        Thread.currentThread().setName("parley-outbox");
        try {
            for (long retryMillis = 0; !pause(retryMillis); ) {
                long startNanos = System.nanoTime();
                if (!attempt()) {
                    return;
                }
                boolean lasted = System.nanoTime() - startNanos > TimeUnit.MILLISECONDS.toNanos(MAX_RETRY_MILLIS);
                retryMillis = lasted ? 0 : Math.min(MAX_RETRY_MILLIS, 2 * retryMillis + 100);
            }
        } finally {
            Thread.currentThread().setName("parley-client");
            ended.countDown();
        }
    }

    /** Returns false if there is no point in another. */
    private boolean attempt() {
        try (Connection connection = context.connect()) {
            postgres = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
            if (!postgres || !source.wantsOutbox()) {
                refuseRoutines();
                return false;
            }
            SlotConnection.prepare(connection, NETWORK_MILLIS);
            // A pool's connection goes back with no transaction open.
            try (AutoCloseable unused = connection::rollback) {
                return serve(connection);
            }
        } catch (Stopped e) {
            status.enter(e.state, e.getMessage());
        } catch (Exception | OutOfMemoryError e) {
            LOG.debug("Data source '{}' is tried again.", source.name(), e);
            boolean restored = e instanceof BrokerException known && known.number() == Errors.HISTORY_LOST;
            boolean reported = stopping.getCount() > 0 && report() != null;
            status.enter(restored ? RelayState.REFUSED : RelayState.FAILING, reported ? context.textOf(e) : null);
        }
        return true;
    }

    private void refuseRoutines() {
        // Its queues may change, and the report shows it only while one names it.
        status.note(
                RelayState.REFUSED,
                "A queue activates a routine in data source '" + source.name() + "', which "
                        + (postgres
                                ? "has OUTBOX = OFF. Turn that on."
                                : "is not PostgreSQL. Use a procedure in Java instead."));
    }

    private boolean serve(Connection connection) throws SQLException, JMSException {
        OutboxSchema.install(connection, source.name());
        if (!context.serves()) {
            Housekeeping.count(connection, status);
            status.enter(RelayState.OFFLINE, null);
            return false;
        }
        OutboxClaim held;
        try {
            held = OutboxClaim.take(context, connection);
        } catch (Stopped | BrokerException e) {
            connection.rollback();
            Housekeeping.count(connection, status);
            throw e;
        }
        SlotConnection slot = new SlotConnection(held, 0, connection);
        claim = held;
        Routines routines = new Routines(held, status);
        boolean clean = false;
        try {
            awaitBranches(held);
            relay(held, slot, routines);
            clean = true;
        } finally {
            if (!clean) {
                held.abort();
            }
            routines.close();
        }
        return true;
    }

    /** A batch that is in doubt may yet arrive, and none may overtake it. */
    private void awaitBranches(OutboxClaim held) {
        Set<Branch> branches = held.inDoubt();
        for (int round = 0; !branches.isEmpty() && !pause(MAX_POLL_MILLIS); round++) {
            branches.retainAll(held.inDoubt());
            if (round * MAX_POLL_MILLIS == MAX_RETRY_MILLIS) {
                throw new BrokerException(
                        Errors.DATA_SOURCE,
                        "Data source '" + source.name()
                                + "' waits for a commit that is in doubt. See parley in-doubt.");
            }
        }
    }

    private void relay(OutboxClaim held, SlotConnection slot, Routines routines) throws SQLException, JMSException {
        OutboxRelay relay = new OutboxRelay(context, slot, status);
        Housekeeping chores = new Housekeeping(held, slot.connection, status);
        status.enter(RelayState.RUNNING, null);
        long busyNanos = System.nanoTime();
        for (long pauseMillis = 0; !pause(pauseMillis); ) {
            held.requireKept();
            routines.follow(bindings, slot.connection);
            int taken = relay.step();
            chores.tend(taken);
            status.heard();
            busyNanos = taken > 0 ? System.nanoTime() : busyNanos;
            long idleMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - busyNanos);
            pauseMillis = taken >= FULL_BATCH || relay.isReleasing()
                    ? 0
                    : Math.max(MIN_POLL_MILLIS, Math.min(MAX_POLL_MILLIS, idleMillis / IDLE_PART));
        }
    }

    /** Returns true if the runner is to stop. */
    private boolean pause(long millis) {
        return await(stopping, TimeUnit.MILLISECONDS.toNanos(millis));
    }

    private static boolean await(CountDownLatch latch, long nanos) {
        try {
            return latch.await(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
