package io.parley.rar;

import static java.util.Objects.requireNonNull;

import io.parley.database.BrokerChannel;
import io.parley.database.MaintenanceSession;
import io.parley.database.MarkerWriter;
import io.parley.database.OpenTransaction;
import io.parley.protocol.Join;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.rar.server.AppServer;
import io.parley.rar.server.AppServer.Participant;
import io.parley.rar.server.AppServer.Role;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how a transaction's databases and Parley commit as one, and refuses it if they cannot. Thread-safe. */
final class Databases {
    private static final String ACCEPT = "; or accept repeats and losses with the adapter's setting nonAtomic=";

    private final AppServer server;
    private final String serverId;
    private final Set<String> nonAtomic;
    private final Map<List<Object>, MarkerWriter> writers = new ConcurrentHashMap<>();

    /** @param rows the transaction that holds the marker, if there is one */
    record Plan(Join join, @Nullable OpenTransaction rows) {}

    /** @param nonAtomic the names of the data sources that are left out, with commas between; or a star for all */
    Databases(AppServer server, String serverId, String nonAtomic) {
        this.server = server;
        this.serverId = serverId;
        this.nonAtomic =
                Stream.of(nonAtomic.split(",", -1)).map(Databases::keyOf).collect(Collectors.toSet());
    }

    /** Call as Parley prepares, when the application and JPA have done all their work. */
    Plan join(Supplier<AppServer.Transaction> transaction, Port port) {
        List<Participant> participants = participantsOf(transaction);
        Map<String, OpenTransaction> written = new LinkedHashMap<>();
        List<String> others = new ArrayList<>();
        for (Participant each : participants) {
            if (each.role() != Role.PLAIN) {
                others.add(each.name());
            } else if (isAtomic(each)) {
                OpenTransaction rows = inspect(each);
                if (rows.written() && written.put(each.name(), rows) != null) {
                    others.add("a second connection to " + each.name());
                }
            }
        }
        if (!written.isEmpty()) {
            String name = written.keySet().iterator().next();
            written.keySet().stream().skip(1).forEach(others::add);
            if (!others.isEmpty()) {
                throw new BrokerException(
                        Errors.NOT_ATOMIC,
                        "The transaction was rolled back, because it cannot be atomic: beside Parley it writes to the plain data source "
                                + name + ", and has " + String.join(" and ", others)
                                + " too. Split it, or make every data source in it an XA one" + ACCEPT + name + ".");
            }
            BrokerChannel line = BrokerChannel.over(port);
            OpenTransaction rows = requireNonNull(written.get(name));
            Join.Marker marker = writers.computeIfAbsent(List.of(line.broker(), name), any -> new MarkerWriter(name))
                    .write(line, rows, () -> MaintenanceSession.open(line, null, name, server.source(name)));
            if (marker != null) {
                return new Plan(marker, rows);
            }
        }
        return new Plan(new Join.Xa(serverId, xaSources(participants)), null);
    }

    /** For a pool of Parley's that has only local transactions, and so cannot prepare. */
    void requireAlone(Supplier<AppServer.Transaction> transaction) {
        for (Participant each : participantsOf(transaction)) {
            if (isAtomic(each) && (each.connection() == null || inspect(each).written())) {
                throw new BrokerException(
                        Errors.NOT_ATOMIC,
                        "The transaction was rolled back, because it cannot be atomic: it has " + each.name()
                                + ", and Parley's pool has only local transactions. Give the pool XATransaction support"
                                + ACCEPT + each.name() + ".");
            }
        }
    }

    List<Participant> participantsOf(Supplier<AppServer.Transaction> transaction) {
        try {
            return transaction.get().participants();
        } catch (BrokerException e) {
            if (nonAtomic.contains("*")) {
                return List.of();
            }
            throw e;
        }
    }

    static List<String> xaSources(List<Participant> participants) {
        return participants.stream()
                .filter(each -> each.role() == Role.XA_SOURCE)
                .map(Participant::name)
                .distinct()
                .toList();
    }

    private boolean isAtomic(Participant participant) {
        return !nonAtomic.contains("*") && !nonAtomic.contains(keyOf(participant.name()));
    }

    private static OpenTransaction inspect(Participant plain) {
        if (plain.connection() == null) {
            throw new BrokerException(
                    Errors.NOT_ATOMIC,
                    "The transaction was rolled back, because it cannot be atomic: " + plain.name()
                            + " has only local transactions, and is no database. Give it XA transactions" + ACCEPT
                            + plain.name() + ".");
        }
        try {
            return OpenTransaction.of(plain.connection());
        } catch (SQLException e) {
            throw new BrokerException(
                    Errors.ROLLED_BACK,
                    "The transaction was rolled back, because data source '" + plain.name() + "' failed: "
                            + e.getMessage() + ". Run it again.",
                    e);
        }
    }

    /** WildFly takes java:jboss/x and java:/jboss/x for one name, and on Payara a name may end in its application's. */
    private static String keyOf(String name) {
        return name.strip().replaceAll("^java:/?| in .*", "");
    }
}
