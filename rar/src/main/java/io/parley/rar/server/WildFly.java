package io.parley.rar.server;

import static java.util.Objects.requireNonNullElse;

import io.parley.database.Source;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Narayana and IronJacamar, as WildFly has them. */
final class WildFly implements AppServer {
    private static final String JDBC_CONNECTION = ".jdbc.BaseWrapperManagedConnection";
    private static final int NO_HEURISTIC = 0;

    private final Inside modules;
    private final ClassLoader narayana;
    private final Inside manager;

    WildFly(TransactionSynchronizationRegistry registry) {
        modules = Inside.type("org.jboss.modules.Module", registry.getClass().getClassLoader())
                .call("getBootModuleLoader");
        narayana = loaderOf("org.jboss.jts");
        manager = Inside.type(
                        "org.wildfly.transaction.client.ContextTransactionManager",
                        loaderOf("org.wildfly.transaction.client"))
                .call("getInstance");
    }

    @Override
    public Transaction transaction() {
        Inside real =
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
                Inside action = real.field("_theTransaction");
                return action.call("getHeuristicDecision").as(Integer.class) == NO_HEURISTIC
                                && isEmpty(action.field("failedList"))
                                && isEmpty(action.field("heuristicList"))
                        ? Ending.COMMITTED
                        : Ending.UNSURE;
            }
        };
    }

    @Override
    public Source source(String name) {
        return new Source() {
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
        Inside jta = Inside.type("com.arjuna.ats.jta.common.jtaPropertyManager", narayana)
                .call("getJTAEnvironmentBean");
        List<String> nodes = Stream.concat(
                        jta.call("getXaRecoveryNodes").items().stream().map(each -> each.as(String.class)),
                        Stream.of(id))
                .distinct()
                .toList();
        jta.call("setXaRecoveryNodes", new ArrayList<>(nodes));
        settings().call("getCoreEnvironmentBean").call("setNodeIdentifier", id);
        Inside.type("com.arjuna.ats.arjuna.coordinator.TxControl", narayana).call("setXANodeName", id);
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
        return Inside.type(
                        "org.jboss.jca.core.tx.jbossts.XAResourceWrapperImpl", loaderOf("org.jboss.ironjacamar.impl"))
                .create(resource, false, null, "Parley", "", name)
                .as(XAResource.class);
    }

    @Override
    public Runnable recoverWith(Supplier<XAResource[]> resources) {
        Class<?> type = Inside.type("com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper", narayana)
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

    private Inside recovery() {
        return Inside.type("com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule", narayana)
                .call("getRegisteredXARecoveryModule");
    }

    private record Unpooled(Inside managed) implements AutoCloseable {
        @Override
        public void close() throws SQLException {
            try {
                managed.call("destroy");
            } catch (Inside.Thrown e) {
                throw Inside.asSql(e);
            }
        }
    }

    private Unpooled connect(String name) throws SQLException {
        Inside source = dataSource(name);
        try {
            Inside subject = source.field("cm").call("getSubject");
            return new Unpooled(source.field("mcf")
                    .call(
                            "createManagedConnection",
                            subject.value(),
                            source.field("defaultCRI").value()));
        } catch (Inside.Thrown e) {
            throw Inside.asSql(e);
        }
    }

    /** Among the server's services, since JNDI shows an application's data source only to that application. */
    private Inside dataSource(String name) throws SQLException {
        Inside services = Inside.type("org.jboss.as.server.CurrentServiceContainer", loaderOf("org.jboss.as.server"))
                .call("getServiceContainer");
        for (Inside service : services.call("getServiceNames").items()) {
            if (service.call("getCanonicalName").as(String.class).matches("(org\\.wildfly|jboss)\\.data-source\\..*")) {
                Inside controller = services.call("getService", service.value());
                if (!controller.isNull()
                        && "UP"
                                .equals(String.valueOf(
                                        controller.call("getState").value()))) {
                    Inside found = controller.call("getValue");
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

    private static @Nullable Participant participantOf(Inside enlisted) {

        if (enlisted.is(".LocalXAResourceImpl")) {
            Inside managed = enlisted.field("cl").call("getManagedConnection");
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
        Inside inner = wrapped ? enlisted.call("getResource") : enlisted;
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

    private static boolean isEmpty(Inside records) {
        return records.isNull() || records.call("size").as(Integer.class) == 0;
    }

    private Inside settings() {
        return Inside.type("com.arjuna.ats.arjuna.common.arjPropertyManager", narayana);
    }

    private ClassLoader loaderOf(String module) {
        return modules.call("loadModule", module).call("getClassLoader").as(ClassLoader.class);
    }
}
