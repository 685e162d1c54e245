package io.parley.jndi;

import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.factory.ParleyConnectionFactory;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.naming.CompositeName;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingException;
import javax.naming.OperationNotSupportedException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * A read-only JNDI context for the broker at {@code java.naming.provider.url}. It has {@code ConnectionFactory}, the
 * same under {@code Queue}, {@code Topic} and {@code XA}, {@code dynamicQueues/NAME} and {@code dynamicTopics/NAME}.
 * The environment may add {@code connectionFactory.NAME=URL}, {@code queue.NAME=QUEUE} and {@code topic.NAME=TOPIC};
 * its principal and credentials are the default login. Closing the context lets an embedded broker stop once its
 * connections are closed.
 */
public final class ParleyContextFactory implements InitialContextFactory {
    private static final String QUEUES = "dynamicQueues/";
    private static final String TOPICS = "dynamicTopics/";
    private static final List<String> FACTORIES =
            List.of("ConnectionFactory", "QueueConnectionFactory", "TopicConnectionFactory", "XAConnectionFactory");

    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
        Map<String, Object> names = bind(environment);
        // Of the thirty methods of Context, a read-only one has a use for five.
        return (Context) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Context.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "lookup", "lookupLink" ->
                        arguments[0].toString().isEmpty() ? proxy : lookup(arguments[0].toString(), names);
                    case "getEnvironment" -> environment.clone();
                    case "getNameParser" -> (NameParser) CompositeName::new;
                    case "getNameInNamespace" -> "";
                    case "close" -> {
                        for (Object named : names.values()) {
                            if (named instanceof ParleyConnectionFactory factory) {
                                factory.close();
                            }
                        }
                        yield null;
                    }
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "Parley at " + environment.get(Context.PROVIDER_URL);
                    default ->
                        throw new OperationNotSupportedException(
                                "Parley's JNDI context only looks names up; it cannot " + method.getName() + ".");
                });
    }

    private static Map<String, Object> bind(Hashtable<?, ?> environment) throws NamingException {
        Map<String, Object> names = new TreeMap<>();
        String user = text(environment.get(Context.SECURITY_PRINCIPAL));
        String password = text(environment.get(Context.SECURITY_CREDENTIALS));
        String url = text(environment.get(Context.PROVIDER_URL));
        if (url != null) {
            ParleyConnectionFactory factory = new ParleyConnectionFactory(url, null, user, password);
            FACTORIES.forEach(name -> names.put(name, factory));
        }
        for (Map.Entry<?, ?> entry : environment.entrySet()) {
            String[] key = entry.getKey().toString().split("\\.", 2);
            String value = entry.getValue().toString().strip();
            try {
                Object named = switch (key.length < 2 ? "" : key[0].toLowerCase(Locale.ROOT)) {
                    case "connectionfactory" -> new ParleyConnectionFactory(value, null, user, password);
                    case "queue" -> ParleyQueue.named(value);
                    case "topic" -> ParleyTopic.named(value);
                    default -> null;
                };
                if (named != null) {
                    names.put(key[1], named);
                }
            } catch (BrokerException e) {
                throw new ConfigurationException("In " + entry.getKey() + ": " + e.getMessage());
            }
        }
        if (names.isEmpty()) {
            throw new ConfigurationException(
                    "Set " + Context.PROVIDER_URL + " to a Parley URL such as file:DIR or tcp://127.0.0.1:4020.");
        }
        return names;
    }

    private static @Nullable String text(@Nullable Object value) {
        return value instanceof char[] chars ? new String(chars) : value == null ? null : value.toString();
    }

    private static Object lookup(String name, Map<String, Object> names) throws NamingException {
        Object named = names.get(name);
        try {
            if (named != null) {
                return named;
            } else if (name.startsWith(QUEUES)) {
                return ParleyQueue.named(name.substring(QUEUES.length()));
            } else if (name.startsWith(TOPICS)) {
                return ParleyTopic.named(name.substring(TOPICS.length()));
            }
        } catch (BrokerException e) {
            throw new NameNotFoundException(e.getMessage());
        }
        throw new NameNotFoundException(
                "Parley has nothing named '" + name + "'. It has " + String.join(", ", names.keySet()) + ", " + QUEUES
                        + "NAME and " + TOPICS + "NAME." + NearMiss.hint(name, names.keySet()));
    }
}
