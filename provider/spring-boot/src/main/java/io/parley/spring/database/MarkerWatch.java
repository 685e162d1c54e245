package io.parley.spring.database;

import static java.util.Objects.requireNonNull;

import io.parley.database.BrokerChannel;
import io.parley.database.Prober;
import io.parley.jms.Background;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.spring.transaction.SharedClient;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * Settles the joined commits that this application, or an earlier run or another instance of it, has left in doubt, and
 * sweeps their markers. Thread-safe.
 */
public final class MarkerWatch implements SmartInitializingSingleton, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerWatch.class);

    private static final long ABANDONED_MILLIS = 10_000;

    private final SharedClient shared;
    private final ApplicationSources sources;
    private final Prober prober;
    private final Set<Branch> failed = ConcurrentHashMap.newKeySet();
    private final Semaphore wakeUp = new Semaphore(0);
    private volatile boolean closed;
    private long nextWarningNanos = System.nanoTime();

    public MarkerWatch(SharedClient shared, ApplicationSources sources) {
        this.shared = shared;
        this.sources = sources;
        this.prober = new Prober(Background::run, table -> requireNonNull(sources.named(table.source())));
    }

    @Override
    public void afterSingletonsInstantiated() {
        sources.findAll();
        Background.run(this::watch);
    }

    /** Has a joined commit probed now. */
    void hurry(Branch branch) {
        failed.add(branch);
        wakeUp.release();
    }

    @Override
    public void close() {
        closed = true;
        wakeUp.release();
    }

    private void watch() {
        try {
            while (!closed) {
                serve();
                if (wakeUp.tryAcquire(Prober.ROUND_MILLIS, TimeUnit.MILLISECONDS)) {
                    wakeUp.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void serve() {
        Set<Branch> urgent = Set.copyOf(failed);
        failed.removeAll(urgent);
        try {
            Port port = shared.get().port();
            Join.Duties all = Port.join(port.submit(new JoinRequest.ListDuties(false)));
            Join.Duties own = new Join.Duties(
                    all.pending().stream()
                            .filter(each -> each.join() instanceof Join.Marker marker && isOwn(marker.table()))
                            .toList(),
                    all.tables().stream().filter(each -> isOwn(each.table())).toList());
            warnOfOthers(all);
            prober.serve(BrokerChannel.over(port), own, urgent::contains);
        } catch (RuntimeException e) {
            LOG.debug("The broker is out of reach, and is asked again in the next round.", e);
        }
    }

    /** Such as those of this application under a former name. Nobody else may be there to say so. */
    private void warnOfOthers(Join.Duties all) {
        for (Join.Pending each : all.pending()) {
            if (each.join() instanceof Join.Marker marker
                    && !isOwn(marker.table())
                    && each.ageMillis() > ABANDONED_MILLIS
                    && System.nanoTime() - nextWarningNanos >= 0) {
                nextWarningNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
                LOG.warn(
                        "A commit with data source '{}' is in doubt, and its groups stay locked. Start the application that has that name, or decide with parley in-doubt.",
                        marker.table().source());
            }
        }
    }

    private boolean isOwn(Join.Table table) {
        return sources.named(table.source()) != null;
    }
}
