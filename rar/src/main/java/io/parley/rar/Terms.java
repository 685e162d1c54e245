package io.parley.rar;

import static java.util.Objects.requireNonNullElse;

import io.parley.api.BatchListener;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Topic;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Proxy;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * What a bean's activation properties come to, once its JNDI names are looked up.
 *
 * @param destination null for a bean that queues name as their procedure
 * @param subscription null for a topic's subscription that is the bean's own
 * @param manager present if the bean has a timeout of its own, which JCA has no way to pass on
 */
record Terms(
        @Nullable Destination destination,
        String procedure,
        @Nullable String selector,
        boolean systemMessages,
        @Nullable String subscription,
        boolean durable,
        @Nullable String clientId,
        @Nullable String database,
        Login login,
        int readers,
        int batch,
        int timeoutSeconds,
        @Nullable TransactionManager manager) {

    /** Call during activation, when the application's own JNDI names are in reach. */
    static Terms of(ParleyActivationSpec spec, MessageEndpointFactory factory) {
        Class<?> bean = factory.getEndpointClass();
        ActivationProperties.checkNames(bean);
        ActivationProperties given = spec.checked();
        ParleyManagedConnectionFactory defaults = defaultsOf(given.get("connectionFactoryLookup"));
        Destination destination = destinationOf(given);
        boolean topic = destination instanceof ParleyTopic;
        if (!topic && (given.isDurable() || given.get("subscriptionName") != null)) {
            throw wrong(
                    "subscriptionDurability and subscriptionName need a topic. Remove them, or set destinationType to jakarta.jms.Topic.");
        }
        String subscription = given.get("subscriptionName");
        return new Terms(
                destination,
                requireNonNullElse(given.get("procedureName"), bean.getSimpleName()),
                given.get("messageSelector"),
                given.wantsSystemMessages(),
                subscription == null && given.isDurable() ? factory.getActivationName() : subscription,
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

    private static @Nullable Destination destinationOf(ActivationProperties given) {
        String name = given.get("destination");
        String lookup = name != null && name.startsWith("java:") ? name : given.get("destinationLookup");
        if (lookup == null) {
            return name == null ? null : given.isType("Topic") ? ParleyTopic.named(name) : ParleyQueue.named(name);
        }
        Object found = lookUp(name == null ? "destinationLookup" : "destination", lookup);
        // WildFly binds an admin object behind a proxy.
        if (!(Proxy.isProxyClass(found.getClass())
                || found instanceof DestinationObject
                || found instanceof ParleyQueue
                || found instanceof ParleyTopic)) {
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
