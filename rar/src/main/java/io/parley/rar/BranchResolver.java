package io.parley.rar;

import io.parley.database.BrokerChannel;
import io.parley.database.Prober;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.rar.server.AppServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the server's data sources for the branches that wait for them, twice a second. Thread-safe. */
final class BranchResolver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BranchResolver.class);
    private static final int MAX_THREADS = 32;
    private static final int MAX_REMEMBERED = 10_000;

    /** The wait after a refused login. With quicker retries the broker would lock the login out. */
    private static final long LOGIN_RETRY_MILLIS = 30_000;

    private final Connections connections;
    private final ThreadPoolExecutor sessions = new ThreadPoolExecutor(
            MAX_THREADS, MAX_THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(1000), BranchResolver::thread);
    private final Function<Port, Prober> newProber;
    private final Map<Port, Prober> probers = new HashMap<>();
    private final UnfinishedBranches unfinished;
    private final Set<Branch> failed = ConcurrentHashMap.newKeySet();
    private final Semaphore wakeUp = new Semaphore(0);
    private final AtomicBoolean dialling = new AtomicBoolean();
    private volatile long nextDialNanos = System.nanoTime();
    private volatile boolean closed;

    BranchResolver(Connections connections, AppServer server, AdapterDirectory home, Jta jta) {
        this.connections = connections;
        this.newProber = any -> new Prober(sessions, table -> server.source(table.source()));
        this.unfinished = new UnfinishedBranches(server, home, sessions, jta.byGlobalId::containsKey);
        sessions.allowCoreThreadTimeOut(true);
    }

    void start() {
        thread(this::watch).start();
    }

    /** Has a joined commit probed now. */
    void hurry(Branch branch) {
        if (failed.size() > MAX_REMEMBERED) {
            failed.clear();
        }
        failed.add(branch);
        wakeUp.release();
    }

    UnfinishedBranches unfinished() {
        return unfinished;
    }

    @Override
    public void close() {
        closed = true;
        wakeUp.release();
        sessions.shutdown();
    }

    private void watch() {
        try {
            while (!closed) {
                if (wakeUp.tryAcquire(Prober.ROUND_MILLIS, TimeUnit.MILLISECONDS)) {
                    wakeUp.drainPermits();
                }
                dial();
                List<Port> ports = connections.ports();
                probers.keySet().retainAll(ports);
                ports.forEach(this::serve);
                unfinished.serveStrays();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void serve(Port port) {
        try {
            Join.Duties duties = Port.join(port.submit(new JoinRequest.ListDuties(false)));
            probers.computeIfAbsent(port, newProber).serve(BrokerChannel.over(port), duties, failed::contains);
            unfinished.serve(port, duties.pending());
        } catch (RuntimeException e) {
            LOG.debug("The broker is out of reach, and is asked again in the next round.", e);
        }
    }

    /** Connects to the broker if nothing has, since a server with no bean has no other reason to after its start. */
    private void dial() {
        if (connections.ports().isEmpty()
                && System.nanoTime() - nextDialNanos >= 0
                && !closed
                && dialling.compareAndSet(false, true)) {
            thread(() -> {
                        try {
                            connections.of(Login.ADAPTER);
                        } catch (BrokerException e) {
                            if (e.number() == Errors.LOGIN_FAILED) {
                                nextDialNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LOGIN_RETRY_MILLIS);
                            }
                        } finally {
                            dialling.set(false);
                        }
                    })
                    .start();
        }
    }

    /**
     * Makes a thread of the adapter's own, since the server's may all be waiting for the groups that this class frees.
     */
    private static Thread thread(Runnable task) {
        Thread thread = new Thread(null, task, "parley-settler", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(BranchResolver.class.getClassLoader());
        return thread;
    }
}
