package io.parley.rar;

import static java.util.Objects.requireNonNullElse;

import io.parley.api.BatchListener;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.rar.server.AppServer;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Topic;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a bean's activation properties come to, once its JNDI names are looked up.
 *
 * @param destination null for a bean that queues name as their procedure
 * @param subscription null for a topic's subscription that is the bean's own
 * @param formerSubscription the name that the last release gave it
 * @param creates whether its destination may be created on first use
 * @param manager present if the bean has a timeout of its own, which JCA has no way to pass on
 */
record ActivationTerms(
        @Nullable Destination destination,
        String procedure,
        @Nullable String selector,
        boolean systemMessages,
        @Nullable String subscription,
        @Nullable String formerSubscription,
        boolean creates,
        boolean durable,
        @Nullable String clientId,
        @Nullable String database,
        Login login,
        int readers,
        int batch,
        int timeoutSeconds,
        @Nullable TransactionManager manager) {

    private static final Logger LOG = LoggerFactory.getLogger(ActivationTerms.class);

    /** Call during activation, when the application's own JNDI names are in reach. */
    static ActivationTerms of(ParleyActivationSpec spec, MessageEndpointFactory factory) {
        Class<?> bean = factory.getEndpointClass();
        ActivationProperties.checkNames(bean);
        ActivationProperties given = spec.checked();
        ParleyManagedConnectionFactory defaults = defaultsOf(given.get("connectionFactoryLookup"));
        Destination destination = destinationOf(given, factory);
        boolean topic = destination instanceof ParleyTopic;
        if (!topic && (given.isDurable() || given.get("subscriptionName") != null)) {
            throw wrong(
                    "subscriptionDurability and subscriptionName need a topic. Remove them, or set destinationType to jakarta.jms.Topic.");
        }
        String subscription = given.get("subscriptionName");
        boolean unnamed = subscription == null && given.isDurable();
        return new ActivationTerms(
                destination,
                requireNonNullElse(given.get("procedureName"), bean.getSimpleName()),
                given.get("messageSelector"),
                given.wantsSystemMessages(),
                unnamed ? ServerSetup.isWildFly() ? nameOf(bean) : factory.getActivationName() : subscription,
                unnamed && ServerSetup.isWildFly() ? factory.getActivationName() : null,
                // Such a name is meant for JNDI, and a new queue of that name would hide the mistake.
                !String.valueOf(destination).startsWith("jms/"),
                given.isDurable(),
                given.get("clientId") == null ? defaults.clientId() : given.get("clientId"),
                given.get("database") == null ? defaults.database() : given.get("database"),
                Login.of(given.get("userName"), given.get("password")).or(defaults.login()),
                given.maxSessions(),
                BatchListener.class.isAssignableFrom(bean) ? given.maxBatch() : 1,
                given.timeoutSeconds(),
                given.timeoutSeconds() == 0
                        ? null
                        : (TransactionManager) lookUp(
                                "transactionTimeout",
                                ServerSetup.isPayara()
                                        ? "java:appserver/TransactionManager"
                                        : "java:/TransactionManager"));
    }

    private static ParleyManagedConnectionFactory defaultsOf(@Nullable String name) {
        if (name == null) {
            return new ParleyManagedConnectionFactory();
        }
        if (lookUp("connectionFactoryLookup", name) instanceof ContainerConnectionFactory found) {
            return found.settings();
        }
        throw wrong("connectionFactoryLookup names " + name + ", which is not a factory of this adapter's.");
    }

    private static @Nullable Destination destinationOf(ActivationProperties given, MessageEndpointFactory factory) {
        String name = given.get("destination");
        if (name == null && given.get("destinationLookup") == null && given.get("procedureName") == null) {
            name = AppServer.mappedName(factory);
        }
        String lookup =
                name == null ? given.get("destinationLookup") : name.startsWith("java:") ? name : boundName(name);
        if (lookup == null) {
            return name == null ? null : given.isType("Topic") ? ParleyTopic.named(name) : ParleyQueue.named(name);
        }
        Object found = lookUp(name == null ? "destinationLookup" : "destination", lookup);
        if (!isOwn(found)) {
            throw wrong("destinationLookup names " + lookup + ", which is not a destination of this adapter's but a "
                    + found.getClass().getName() + ".");
        }
        try {
            if (found instanceof jakarta.jms.Queue queue && !given.isType("Topic")) {
                return ParleyQueue.of(queue);
            } else if (found instanceof Topic topic && !given.isType("Queue")) {
                return ParleyTopic.of(topic);
            }
        } catch (JMSException e) {
            throw new BrokerException(Errors.BAD_DESTINATION, lookup + " cannot be used. " + e.getMessage(), e);
        }
        throw wrong("destinationLookup names " + lookup + ", which is not a "
                + requireNonNullElse(given.get("destinationType"), "queue or topic") + " but a "
                + found.getClass().getName() + ".");
    }

    /** WildFly binds an admin object behind a proxy. */
    private static boolean isOwn(Object found) {
        return (Proxy.isProxyClass(found.getClass()) && found instanceof Destination)
                || found instanceof DestinationObject
                || found instanceof ParleyQueue
                || found instanceof ParleyTopic;
    }

    /** The JNDI name of one of the adapter's destinations that a plain name stands for, if any. */
    private static @Nullable String boundName(String name) {
        for (String each :
                name.contains(":") ? List.<String>of() : List.of(name, "java:/" + name.replaceFirst("^/", ""))) {
            try {
                if (isOwn(lookUp("destination", each))) {
                    return each;
                }
            } catch (BrokerException unbound) {
                LOG.trace("{} is no JNDI name.", each, unbound);
            }
        }
        return null;
    }

    /**
     * Makes a name for a bean, since WildFly gives all beans the same activation name. It leaves out versions, so that
     * it stays the same in the application's next release.
     */
    private static String nameOf(Class<?> bean) {
        String name = Stream.of("java:app/AppName", "java:module/ModuleName")
                .map(each -> String.valueOf(lookUp("subscriptionName", each)).replaceFirst("[-_]v?\\d+\\.\\d.*", ""))
                .distinct()
                .collect(Collectors.joining("/", "", "/" + bean.getName()));
        return name.substring(Math.max(0, name.length() - Limits.REMOTE_NAME_CHARS));
    }

    @SuppressWarnings("BanJNDI") // the name is the deployer's own, and looking it up is what JMS requires
    private static Object lookUp(String property, String name) {
        try {
            return InitialContext.doLookup(name);
        } catch (NamingException e) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "The activation property " + property + " names " + name + ", which cannot be found (" + e
                            + "). Define it, or correct the name.",
                    e);
        }
    }

    private static BrokerException wrong(String what) {
        return ActivationProperties.wrong(what);
    }
}
