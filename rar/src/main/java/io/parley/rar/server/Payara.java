package io.parley.rar.server;

import io.parley.database.DatabaseSource;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Payara's transaction service and connector pools. */
final class Payara implements AppServer {
    private static final String JDBC_CONNECTION = "com.sun.gjc.spi.ManagedConnectionImpl";

    private static final String CONNECTORS = "com.sun.enterprise.connectors.";
    private static final String RESOURCES = "org.glassfish.resourcebase.resources.api.";

    /** Separates the name of an application's own data source from the application and module that define it. */
    private static final String SCOPE = " in ";

    /** Begins the name of the pool of a {@code @DataSourceDefinition}. Its scope and its JNDI name follow. */
    private static final String DEFINED = "__SYSTEM/pools/__datasource_definition/";

    /** The statuses of the Object Transaction Service. */
    private static final Set<Integer> COMMITS = Set.of(2, 3, 8);

    private static final Set<Integer> ROLLS_BACK = Set.of(4, 9);

    /** Sees the classes that the server's modules export. */
    private final ClassLoader loader = Payara.class.getClassLoader();

    private final ServerObject manager;

    Payara(TransactionSynchronizationRegistry registry) {
        manager = new ServerObject(registry).field("transactionManager");
    }

    @Override
    public Transaction transaction() {
        ServerObject real = manager.call("getTransaction");
        return new Transaction() {
            @Override
            public List<Participant> participants() {
                return participantsOf(real);
            }

            @Override
            public Ending ending(int status) {
                if (status == Status.STATUS_ROLLEDBACK) {
                    return Ending.ROLLED_BACK;
                }
                ServerObject coordinator =
                        real.call("getJTSTx").field("control").field("coord");
                int state = stateOf(coordinator);
                if (ROLLS_BACK.contains(state)) {
                    return Ending.ROLLED_BACK;
                }
                return state == 3
                                && !recovery()
                                        .field("inCompleteTxMap")
                                        .as(Map.class)
                                        .containsKey(coordinator.value())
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
                try (Connection own = connect(name)) {
                    return use.of(new ServerObject(own).call("getConnection").as(Connection.class));
                }
            }
        };
    }

    @Override
    public <R> R withXa(String name, XaUse<R> use) throws SQLException, XAException {
        try (Connection own = connect(name)) {
            return use.of(new ServerObject(own)
                    .call("getManagedConnection")
                    .call("getXAResource")
                    .as(XAResource.class));
        }
    }

    @Override
    public Path home() {
        return Path.of(manager.call("getTxLogLocation").as(String.class)).resolveSibling("parley");
    }

    /**
     * Does nothing, since Payara's branches carry its host name. The adapter knows those of a former host name by the
     * id, and finishes them.
     */
    @Override
    public void identifyAs(String id) {}

    @Override
    public boolean recoversItself() {
        return false;
    }

    @Override
    public Map<String, Boolean> unfinished() {
        Map<String, Boolean> found = new HashMap<>();
        Map<?, ?> coordinators =
                recovery().field("coordsByGlobalTID").call("clone").as(Map.class);
        coordinators.forEach((id, coordinator) -> found.put(
                id.toString().toLowerCase(Locale.ROOT), COMMITS.contains(stateOf(new ServerObject(coordinator)))));
        return found;
    }

    @Override
    public XAResource named(XAResource resource, String name) {
        return resource;
    }

    private static List<Participant> participantsOf(ServerObject transaction) {
        List<Participant> participants = new ArrayList<>();
        Set<Object> pooled = Collections.newSetFromMap(new IdentityHashMap<>());
        for (ServerObject pool : transaction.call("getAllParticipatingPools").items()) {
            for (ServerObject handle :
                    transaction.call("getResources", pool.value()).items()) {
                pooled.add(handle.call("getXAResource").value());
                ServerObject managed = handle.call("getResource");
                boolean jdbc = managed.is(JDBC_CONNECTION);
                if (managed.isParleys()) {
                    continue;
                }
                if (handle.call("supportsXA").as(Boolean.class)) {
                    participants.add(new Participant(nameOf(handle), jdbc ? Role.XA_SOURCE : Role.XA, null));
                } else {
                    participants.add(new Participant(
                            nameOf(handle),
                            Role.PLAIN,
                            jdbc ? managed.field("actualConnection").as(Connection.class) : null));
                }
            }
        }
        ServerObject global = transaction.call("getJTSTx");
        ServerObject enlisted = global.isNull() ? global : global.field("tranState");
        if (!enlisted.isNull()) {
            for (ServerObject resource :
                    enlisted.field("resourceStates").call("keySet").items()) {
                if (!pooled.contains(resource.value()) && !resource.isParleys()) {
                    participants.add(
                            new Participant(resource.as(Object.class).getClass().getName(), Role.XA, null));
                }
            }
        }
        return participants;
    }

    private static String nameOf(ServerObject handle) {
        ServerObject spec = handle.call("getResourceSpec");
        ServerObject pool = spec.call("getPoolInfo");
        String poolName = pool.call("getName").as(String.class);
        if (poolName.startsWith(DEFINED) && poolName.contains("java:")) {
            int at = poolName.indexOf("java:");
            return poolName.substring(at) + SCOPE + "/" + poolName.substring(DEFINED.length(), at);
        }
        String name = spec.call("getResourceId").as(String.class).replaceFirst("__pm$", "");
        Object application = pool.call("getApplicationName").value();
        Object module = pool.call("getModuleName").value();
        return application == null ? name : name + SCOPE + application + (module == null ? "" : "#" + module);
    }

    private Connection connect(String name) throws SQLException {
        String[] parts = name.split(SCOPE + (name.contains(SCOPE + "/") ? "" : "|#"), 3);
        // The name comes from the broker, and must not make JNDI look elsewhere.
        if (parts[0].matches("(?!java:)[\\w+.-]+:.*")) {
            throw new SQLException("that is not the name of a data source");
        }
        ServerObject runtime =
                ServerObject.type(CONNECTORS + "ConnectorRuntime", loader).call("getRuntime");
        try {
            if (parts.length > 1 && parts[1].startsWith("/")) {
                deploy(runtime, parts[0], parts[1].substring(1));
                ServerObject pool = ServerObject.type(RESOURCES + "PoolInfo", loader)
                        .create(DEFINED + parts[1].substring(1) + parts[0]);
                return unpooled(runtime.field("ccPoolAdmService"), pool);
            }
            ServerObject resource = ServerObject.type(RESOURCES + "ResourceInfo", loader)
                    .create(parts[0], parts.length > 1 ? parts[1] : null, parts.length > 2 ? parts[2] : null);
            return runtime.call("getConnection", resource.value()).as(Connection.class);
        } catch (ServerObject.Thrown e) {
            throw ServerObject.asSql(e);
        }
    }

    /**
     * Opens a connection outside the pool. Payara's own way to do this would destroy the pool of a
     * {@code @DataSourceDefinition}, which no configured resource refers to.
     */
    private static Connection unpooled(ServerObject pools, ServerObject pool) {
        ServerObject factory = pools.call("obtainManagedConnectionFactory", pool.value());
        ServerObject subject = ServerObject.type(CONNECTORS + "util.ConnectionPoolObjectsUtils", pools.loader())
                .call(
                        "createSubject",
                        factory.value(),
                        pools.call("getDefaultResourcePrincipal", pool.value(), factory.value())
                                .value());
        ServerObject managed = factory.call("createManagedConnection", subject.value(), null);
        managed.call(
                "addConnectionEventListener",
                ServerObject.type(
                                "com.sun.enterprise.resource.listener.UnpooledConnectionEventListener", pools.loader())
                        .create()
                        .value());
        return managed.call("getConnection", subject.value(), null).as(Connection.class);
    }

    /** A definition gets its pool when it is first looked up, which no application may have done since the start. */
    private static void deploy(ServerObject runtime, String name, String scope) {
        ServerObject naming = runtime.call("getNamingManager");
        String[] owners = scope.split("/|#", -1);
        if (name.startsWith("java:global/")) {
            naming.call("getInitialContext").call("lookup", name);
        } else if (name.startsWith("java:app/")) {
            naming.call("lookupFromAppNamespace", owners[0], name, null);
        } else if (name.startsWith("java:module/") && owners.length > 2) {
            naming.call("lookupFromModuleNamespace", owners[0], owners[1], name, null);
        }
    }

    private ServerObject recovery() {
        return ServerObject.type(
                "com.sun.jts.CosTransactions.RecoveryManager",
                manager.field("delegate").loader());
    }

    /** One that has just completed has no status. */
    private static int stateOf(ServerObject coordinator) {
        try {
            return coordinator.call("get_status").call("value").as(Integer.class);
        } catch (ServerObject.Thrown completed) {
            return -1;
        }
    }

    /** A destination link leads to a message destination, which has a JNDI name of its own. */
    static @Nullable String destinationOf(ServerObject factory) {
        ServerObject bean = factory.field("descriptor_");
        ServerObject linked = bean.call("getMessageDestination");
        ServerObject name = (linked.isNull() ? bean : linked).call("getJndiName");
        return name.isNull()
                        || name.as(String.class).equals(bean.call("getName").value())
                ? null
                : name.as(String.class);
    }
}
