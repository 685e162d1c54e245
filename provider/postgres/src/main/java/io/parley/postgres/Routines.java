package io.parley.postgres;

import io.parley.jms.Background;
import io.parley.jms.activation.Monitor;
import io.parley.jms.activation.Starter;
import io.parley.protocol.Join;
import io.parley.protocol.error.BrokerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps a monitor on each queue that activates a routine of one source. Only the relay's thread uses it. */
final class Routines {
    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final OutboxClaim claim;
    private final SourceStatus status;
    private final ReaderConnections connections;
    private final Map<Join.Binding, Watch> watches = new HashMap<>();

    private @Nullable Starter starter;
    private List<Join.Binding> bindings = List.of();
    private long lookNanos = System.nanoTime();

    private record Watch(RoutineHandler handler, Monitor monitor) {}

    Routines(OutboxClaim claim, SourceStatus status) {
        this.claim = claim;
        this.status = status;
        this.connections = new ReaderConnections(claim);
    }

    /** Starts and stops monitors. A routine that is missing is looked for every second, and its messages wait. */
    void follow(List<Join.Binding> wanted, Connection connection) throws SQLException {
        if (wanted.equals(bindings) && System.nanoTime() - lookNanos < 0) {
            return;
        }
        bindings.stream().filter(each -> !wanted.contains(each)).forEach(status::mended);
        bindings = wanted;
        lookNanos = System.nanoTime() + LOOK_NANOS;
        connections.closeIdle();
        watches.entrySet().removeIf(each -> {
            boolean over =
                    !wanted.contains(each.getKey()) || each.getValue().handler.isStale();
            // It waits for its deliveries, which the relay must not.
            if (over) {
                Background.run(each.getValue().monitor::stop);
            }
            return over;
        });
        for (Join.Binding binding : wanted) {
            if (!watches.containsKey(binding)) {
                try {
                    watches.put(binding, watch(binding, Routine.find(connection, binding)));
                    status.mended(binding);
                } catch (BrokerException e) {
                    status.fault(binding, e.getMessage());
                }
                connection.commit();
            }
        }
    }

    void close() {

        watches.values().forEach(watch -> watch.monitor.stop());
        if (starter != null) {
            starter.close();
        }
        connections.close();
    }

    private Watch watch(Join.Binding binding, Routine routine) {
        if (starter == null) {
            starter = new Starter(Background::run);
            Background.run(starter);
        }
        RoutineHandler handler = new RoutineHandler(claim.context, connections, status, binding, routine);
        Monitor monitor = new Monitor("Routine " + binding.routine(), handler, starter, 1, 1);
        monitor.start();
        return new Watch(handler, monitor);
    }
}
