package io.parley.rar.server;

import static java.util.Objects.requireNonNull;

import io.parley.database.DatabaseSource;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One application server's transaction manager and data sources. Its methods fail with a {@code BrokerException}. */
public interface AppServer {
    /** How a resource takes part in a transaction. */
    enum Role {
        /** It commits in one phase, after the others have prepared. */
        PLAIN,

        /** A data source whose prepared branches can be listed. */
        XA_SOURCE,

        /** Any other XA resource. */
        XA
    }

    /**
     * A resource other than Parley.
     *
     * @param connection the driver's own, if it is a plain data source
     */
    record Participant(String name, Role role, @Nullable Connection connection) {}

    /** How a transaction ended. */
    enum Ending {
        /** Every resource has committed, and said so. */
        COMMITTED,
        ROLLED_BACK,
        UNSURE
    }

    /** A JTA transaction. Any thread may use it. */
    interface Transaction {
        List<Participant> participants();

        /** Call from {@code afterCompletion}, whose status also says "committed" where a resource has failed to. */
        Ending ending(int status);
    }

    /** The use of a data source's XA resource. */
    interface XaUse<R> {
        R of(XAResource resource) throws XAException;
    }

    /** The calling thread's transaction. */
    Transaction transaction();

    /** A data source by name. Its connections bypass the pool, which may be exhausted or hold dead ones. */
    DatabaseSource source(String name);

    <R> R withXa(String name, XaUse<R> use) throws SQLException, XAException;

    /** A directory that lasts as long as the transaction manager's log. */
    Path home();

    /** Makes the server's branches carry this id, which tells them from those of every other server. */
    void identifyAs(String id);

    /**
     * Whether the transaction manager comes back to a branch that it could not finish, and tells a synchronization of
     * that. If not, the adapter does the coming back.
     */
    boolean recoversItself();

    /** Whether such a manager would roll a branch back, since it is its own and it has no decision for it. */
    default boolean disowns(Xid xid) {
        return false;
    }

    /**
     * For a server that does not recover itself: the global ids, in hexadecimal, of the transactions that it is still
     * finishing, and whether each commits.
     */
    Map<String, Boolean> unfinished();

    /** Gives a resource the name by which recovery knows that it has asked it. */
    XAResource named(XAResource resource, String name);

    /**
     * Has recovery ask these resources under their names, where the server would rename those that the adapter gives it.
     *
     * @return what ends that; null if the server needs no such help
     */
    default @Nullable Runnable recoverWith(Supplier<XAResource[]> resources) {
        return null;
    }

    /** The destination that a bean's mappedName or, on Payara, its deployment descriptors give; or null. */
    static @Nullable String mappedName(MessageEndpointFactory factory) {
        String described = new ServerObject(factory).is(".ConnectorMessageBeanClient")
                ? Payara.destinationOf(new ServerObject(factory))
                : null;
        return Stream.concat(
                        Stream.ofNullable(described),
                        Stream.of(factory.getEndpointClass().getAnnotations())
                                .filter(each -> each.annotationType().getName().equals("jakarta.ejb.MessageDriven"))
                                .map(each -> new ServerObject(each)
                                        .call("mappedName")
                                        .as(String.class)))
                .filter(name -> !name.isBlank())
                .findFirst()
                .orElse(null);
    }

    /** Null for a server that is neither WildFly nor Payara.
     *
     * @param registry as the server lends it, for its class loader
     */
    static @Nullable AppServer of(@Nullable TransactionSynchronizationRegistry registry) {
        String maker = registry == null ? "" : registry.getClass().getName();
        if (maker.startsWith("com.sun.enterprise.")) {
            return new Payara(requireNonNull(registry));
        }
        return maker.startsWith("org.jboss.") || maker.startsWith("org.wildfly.")
                ? new WildFly(requireNonNull(registry))
                : null;
    }
}
