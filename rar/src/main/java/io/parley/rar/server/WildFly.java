package io.parley.rar.server;

import static java.util.Objects.requireNonNullElse;

import io.parley.database.DatabaseSource;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Narayana and IronJacamar, as WildFly has them. */
final class WildFly implements AppServer {
    private static final String JDBC_CONNECTION = ".jdbc.BaseWrapperManagedConnection";

    /** Narayana's PREPARE_OK, and FINISH_OK, which a second phase leaves once all have committed. */
    private static final Set<Integer> NO_HEURISTIC = Set.of(0, 7);

    private final ServerObject modules;
    private final ClassLoader narayana;
    private final ServerObject manager;

    WildFly(TransactionSynchronizationRegistry registry) {
        modules = ServerObject.type(
                        "org.jboss.modules.Module", registry.getClass().getClassLoader())
                .call("getBootModuleLoader");
        narayana = loaderOf("org.jboss.jts");
        manager = ServerObject.type(
                        "org.wildfly.transaction.client.ContextTransactionManager",
                        loaderOf("org.wildfly.transaction.client"))
                .call("getInstance");
    }

    @Override
    public Transaction transaction() {
        ServerObject real =
                manager.call("getTransaction").call("getProviderInterface", jakarta.transaction.Transaction.class);
        return new Transaction() {
            @Override
            public List<Participant> participants() {
                return real.call("getResources").call("keySet").items().stream()
                        .flatMap(each -> Stream.ofNullable(participantOf(each)))
                        .toList();
            }

            @Override
            public Ending ending(int status) {
                if (status != Status.STATUS_COMMITTED) {
                    return status == Status.STATUS_ROLLEDBACK ? Ending.ROLLED_BACK : Ending.UNSURE;
                }
                ServerObject action = real.field("_theTransaction");
                return NO_HEURISTIC.contains(action.call("getHeuristicDecision").as(Integer.class))
                                && isEmpty(action.field("failedList"))
                                && isEmpty(action.field("heuristicList"))
                        ? Ending.COMMITTED
                        : Ending.UNSURE;
            }
        };
    }

    @Override
    public DatabaseSource source(String name) {
        return new DatabaseSource() {
            @Override
            public <R> R with(Use<R> use) throws SQLException {
                try (Unpooled own = connect(name)) {
                    return use.of(own.managed.call("getRealConnection").as(Connection.class));
                }
            }
        };
    }

    @Override
    public <R> R withXa(String name, XaUse<R> use) throws SQLException, XAException {
        try (Unpooled own = connect(name)) {
            return use.of(own.managed.call("getXAResource").as(XAResource.class));
        }
    }

    @Override
    public Path home() {
        return Path.of(
                settings()
                        .call("getObjectStoreEnvironmentBean")
                        .call("getObjectStoreDir")
                        .as(String.class),
                "parley");
    }

    /** The configured name stays among those that are recovered, for the branches of earlier runs. */
    @Override
    public void identifyAs(String id) {
        ServerObject jta = ServerObject.type("com.arjuna.ats.jta.common.jtaPropertyManager", narayana)
                .call("getJTAEnvironmentBean");
        List<String> nodes = Stream.concat(
                        jta.call("getXaRecoveryNodes").items().stream().map(each -> each.as(String.class)),
                        Stream.of(id))
                .distinct()
                .toList();
        jta.call("setXaRecoveryNodes", new ArrayList<>(nodes));
        settings().call("getCoreEnvironmentBean").call("setNodeIdentifier", id);
        ServerObject.type("com.arjuna.ats.arjuna.coordinator.TxControl", narayana)
                .call("setXANodeName", id);
    }

    @Override
    public boolean recoversItself() {
        return true;
    }

    @Override
    public boolean disowns(Xid xid) {
        List<String> votes = recovery().field("_xaResourceOrphanFilters").items().stream()
                .map(filter -> String.valueOf(filter.call("checkXid", xid).value()))
                .toList();
        return votes.contains("ROLLBACK") && !votes.contains("LEAVE_ALONE");
    }

    @Override
    public Map<String, Boolean> unfinished() {
        return Map.of();
    }

    @Override
    public XAResource named(XAResource resource, String name) {
        return ServerObject.type(
                        "org.jboss.jca.core.tx.jbossts.XAResourceWrapperImpl", loaderOf("org.jboss.ironjacamar.impl"))
                .create(resource, false, null, "Parley", "", name)
                .as(XAResource.class);
    }

    @Override
    public Runnable recoverWith(Supplier<XAResource[]> resources) {
        Class<?> type = ServerObject.type("com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper", narayana)
                .as(Class.class);
        Object helper = Proxy.newProxyInstance(
                narayana, new Class<?>[] {type}, (proxy, method, arguments) -> switch (method.getName()) {
                    case "getXAResources" -> resources.get();
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "initialise" -> true;
                    default -> "Parley's recovery";
                });
        recovery().call("addXAResourceRecoveryHelper", helper);
        return () -> recovery().call("removeXAResourceRecoveryHelper", helper);
    }

    private ServerObject recovery() {
        return ServerObject.type("com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule", narayana)
                .call("getRegisteredXARecoveryModule");
    }

    private record Unpooled(ServerObject managed) implements AutoCloseable {
        @Override
        public void close() throws SQLException {
            try {
                managed.call("destroy");
            } catch (ServerObject.Thrown e) {
                throw ServerObject.asSql(e);
            }
        }
    }

    private Unpooled connect(String name) throws SQLException {
        ServerObject source = dataSource(name);
        try {
            ServerObject subject = source.field("cm").call("getSubject");
            return new Unpooled(source.field("mcf")
                    .call(
                            "createManagedConnection",
                            subject.value(),
                            source.field("defaultCRI").value()));
        } catch (ServerObject.Thrown e) {
            throw ServerObject.asSql(e);
        }
    }

    /**
     * Finds a data source among the server's services, since JNDI shows an application's own only to that application.
     */
    private ServerObject dataSource(String name) throws SQLException {
        ServerObject services = ServerObject.type(
                        "org.jboss.as.server.CurrentServiceContainer", loaderOf("org.jboss.as.server"))
                .call("getServiceContainer");
        for (ServerObject service : services.call("getServiceNames").items()) {
            if (service.call("getCanonicalName").as(String.class).matches("(org\\.wildfly|jboss)\\.data-source\\..*")) {
                ServerObject controller = services.call("getService", service.value());
                if (!controller.isNull()
                        && "UP"
                                .equals(String.valueOf(
                                        controller.call("getState").value()))) {
                    ServerObject found = controller.call("getValue");
                    found = found.is(".WildFlyDataSource") ? found.field("delegate") : found;
                    if (found.is(".WrapperDataSource")
                            && name.equals(found.field("cm").call("getJndiName").value())) {
                        return found;
                    }
                }
            }
        }
        throw new SQLException("this server has no running data source of that name");
    }

    private static @Nullable Participant participantOf(ServerObject enlisted) {

        if (enlisted.is(".LocalXAResourceImpl")) {
            ServerObject managed = enlisted.field("cl").call("getManagedConnection");
            return managed.isParleys()
                    ? null
                    : new Participant(
                            enlisted.call("getJndiName").as(String.class),
                            Role.PLAIN,
                            managed.is(JDBC_CONNECTION)
                                    ? managed.call("getRealConnection").as(Connection.class)
                                    : null);
        }
        boolean wrapped = enlisted.is(".XAResourceWrapperImpl");
        ServerObject inner = wrapped ? enlisted.call("getResource") : enlisted;
        if (inner.isParleys()) {
            return null;
        }
        Object name = wrapped ? enlisted.call("getJndiName").value() : null;
        return new Participant(
                requireNonNullElse(name, inner.as(Object.class).getClass().getName())
                        .toString(),
                name != null && inner.is(JDBC_CONNECTION) ? Role.XA_SOURCE : Role.XA,
                null);
    }

    private static boolean isEmpty(ServerObject records) {
        return records.isNull() || records.call("size").as(Integer.class) == 0;
    }

    private ServerObject settings() {
        return ServerObject.type("com.arjuna.ats.arjuna.common.arjPropertyManager", narayana);
    }

    private ClassLoader loaderOf(String module) {
        return modules.call("loadModule", module).call("getClassLoader").as(ClassLoader.class);
    }
}
