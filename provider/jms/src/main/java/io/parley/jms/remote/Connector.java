package io.parley.jms.remote;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Background;
import io.parley.protocol.HeldResources;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a client connected: when its channel is lost it dials again, with back-off, and renews its claims. Thread-safe. */
final class Connector {
    private static final Logger LOG = LoggerFactory.getLogger(Connector.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long MAX_PAUSE_MILLIS = 5000;
    private static final long CLUSTER_PAUSE_MILLIS = 250;
    private static final long ELECTION_MILLIS = 10_000;

    final HeldResources standing = new HeldResources();

    private final Dialler dialler;
    private final ClientFrame.Hello hello;
    private final long patienceMillis;
    private final Predicate<ClientFrame.Welcome> genuine;
    private volatile Channel channel;
    private volatile long connections;
    private volatile @Nullable BrokerException end;
    private volatile Consumer<BrokerException> listener = failure -> {};
    private volatile Runnable onLoss = () -> {};
    private volatile @Nullable BrokerException lastFailure;

    /** Opens at the next connection, or the end. A wait on the monitor would pin a virtual thread before JDK 24. */
    private volatile CountDownLatch change = new CountDownLatch(1);

    private volatile @Nullable Long lostSinceNanos;
    private volatile long outageMillis = Long.MAX_VALUE;
    private int nextAddress;

    /** Makes the first connection, or fails: at once, unless there are several addresses. */
    Connector(Dialler dialler, ClientFrame.Hello hello, long patienceMillis, Predicate<ClientFrame.Welcome> genuine) {
        this.genuine = genuine;
        this.dialler = dialler;
        this.hello = hello;
        this.patienceMillis = patienceMillis;
        channel = connectFirst();
        Background.run(this::keep);
    }

    /** The latest channel, which may be down. */
    Channel channel() {
        return channel;
    }

    synchronized long generation() {
        return 2 * connections + (channel.loss() == null ? 0 : 1);
    }

    boolean hasEnded() {
        return end != null;
    }

    /** Sets the listener. It is told only of a loss that lasts, since pools then close the connection for good. */
    void onFailure(Consumer<BrokerException> next) {
        listener = next;
    }

    void onLoss(Runnable next) {
        onLoss = next;
    }

    /** The channel if it is up. */
    Channel require() {
        Channel now = channel;
        BrokerException failure = end == null ? now.loss() : end;
        if (failure != null) {
            throw new BrokerException(failure.number(), failure.getMessage());
        }
        return now;
    }

    Channel await() {
        return channel.loss() == null ? require() : awaitSlowly(outageMillis);
    }

    /** Waits for all of its patience, however long the connection has been lost. */
    Channel awaitPatiently() {
        return awaitSlowly(Long.MAX_VALUE);
    }

    void failFastAfter(long millis) {
        outageMillis = millis;
    }

    void close() {
        finish(new BrokerException(Errors.UNAVAILABLE, "The connection is closed."));
        channel.drop("it was closed.");
    }

    private Channel awaitSlowly(long longestOutageMillis) {
        long startNanos = System.nanoTime();
        long limitMillis = Math.min(
                patienceMillis,
                longestOutageMillis - (startNanos - requireNonNullElse(lostSinceNanos, startNanos)) / 1_000_000);
        while (true) {
            CountDownLatch next = change;
            BrokerException loss = channel.loss();
            if (end != null || loss == null) {
                return require();
            }
            long leftMillis = limitMillis - (System.nanoTime() - startNanos) / 1_000_000;
            if (leftMillis <= 0 || Thread.currentThread().isInterrupted()) {
                throw new BrokerException(
                        Errors.UNAVAILABLE,
                        requireNonNullElse(lastFailure, loss).getMessage() + " The client goes on trying.");
            }
            try {
                next.await(leftMillis, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized void announce() {
        CountDownLatch passed = change;
        change = new CountDownLatch(1);
        passed.countDown();
        notifyAll();
    }

    private synchronized void finish(BrokerException why) {
        end = end == null ? why : end;
        announce();
    }

    private void keep() {
        try {
            while (end == null) {
                channel.beat();
                if (end == null) {
                    BrokerException loss = requireNonNull(channel.loss());
                    LOG.warn("{} The client dials again.", loss.getMessage());
                    onLoss.run();
                    reconnect(loss);
                }
            }
        } catch (InterruptedException e) {
            close();
        }
    }

    private void reconnect(BrokerException loss) throws InterruptedException {
        long lostNanos = System.nanoTime();
        lostSinceNanos = lostNanos;
        boolean told = false;
        for (long pauseMillis = FIRST_PAUSE_MILLIS;
                end == null;
                pauseMillis = Math.min(2 * pauseMillis, isCluster() ? CLUSTER_PAUSE_MILLIS : MAX_PAUSE_MILLIS)) {
            try {
                Channel next = connect();
                List<Request.Claim<?>> claims = standing.all();
                renew(next, claims);
                install(next);
                // A claim that was released in the meantime had no connection to send its release on.
                claims.stream()
                        .filter(claim -> !standing.has(claim.claim()))
                        .forEach(claim -> next.post(new ClientFrame.Ask(0, new Request.Release(claim.claim())), true));
                return;
            } catch (BrokerException e) {
                if (e.number() == Errors.LOGIN_FAILED) {
                    finish(e);
                    report(e);
                } else if (!told && System.nanoTime() - lostNanos >= TimeUnit.MILLISECONDS.toNanos(patienceMillis)) {
                    told = true;
                    report(new BrokerException(loss.number(), loss.getMessage() + " " + e.getMessage()));
                }
                pause(e, pauseMillis / 2 + ThreadLocalRandom.current().nextLong(pauseMillis / 2));
            }
        }
    }

    @SuppressWarnings("WaitNotInLoop") // an early try does no harm
    private synchronized void pause(BrokerException failure, long millis) throws InterruptedException {
        lastFailure = failure;
        if (end == null) {
            wait(millis);
        }
    }

    private synchronized void install(Channel next) {
        lostSinceNanos = null;
        channel = next;
        connections++;
        lastFailure = null;
        if (end != null) {
            next.drop("it was closed.");
        }
        announce();
    }

    private void renew(Channel next, List<Request.Claim<?>> claims) {
        for (Request.Claim<?> claim : claims) {
            try {
                long id = next.newId();
                Port.join(next.ask(id, new ClientFrame.Ask(id, claim)));
            } catch (BrokerException e) {
                if (e.number() == Errors.CONNECTION_LOST || e.number() == Errors.CLIENT_ID_IN_USE) {
                    // Two connections must never work under one client id.
                    next.drop(e.getMessage());
                    throw e;
                }
                report(e);
            }
        }
    }

    private boolean isCluster() {
        return dialler.addresses().size() > 1;
    }

    /**
     * Makes the first connection, with retries if there are several addresses: a cluster may be electing its leader.
     */
    private Channel connectFirst() {
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Math.min(patienceMillis, ELECTION_MILLIS));
        while (true) {
            try {
                return connect();
            } catch (BrokerException e) {
                if (!isCluster()
                        || e.number() != Errors.UNAVAILABLE
                        || System.nanoTime() - endNanos > 0
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(CLUSTER_PAUSE_MILLIS));
            }
        }
    }

    /** Tries each address. The one that was lost comes last, since a frozen node takes longest to fail. */
    private Channel connect() {
        List<String> failures = new ArrayList<>();
        for (int tried = 0; tried < dialler.addresses().size(); tried++) {
            Address address = dialler.addresses().get(nextAddress);
            nextAddress = (nextAddress + 1) % dialler.addresses().size();
            try {
                Channel opened = new Channel(dialler.dial(address), hello);
                if (!genuine.test(opened.welcome)) {
                    opened.drop("it is another broker.");
                    throw new IOException("it is not the broker that was meant");
                }
                Background.run(opened::readAnswers);
                return opened;
            } catch (IOException e) {
                failures.add("Cannot connect to " + address.host() + ":" + address.port() + ": " + Channel.describe(e)
                        + (e instanceof ConnectException && !isCluster()
                                ? " Check that the broker is running and listens there."
                                : ""));
            }
        }
        throw new BrokerException(
                Errors.UNAVAILABLE,
                String.join(" ", failures)
                        + (isCluster()
                                ? " Only a cluster's leader listens, and there is one only while a majority of its nodes run and reach each other."
                                : ""));
    }

    /** Tells the listener on another thread, since it may close the connection. */
    private void report(BrokerException failure) {
        LOG.warn("{}", failure.getMessage());
        Background.run(() -> listener.accept(failure));
    }
}
