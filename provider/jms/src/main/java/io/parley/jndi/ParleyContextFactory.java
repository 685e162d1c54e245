package io.parley.jndi;

import io.parley.engine.catalog.NearMiss;
import io.parley.engine.port.BrokerException;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jms.ParleyQueue;
import java.lang.reflect.Proxy;
import java.util.Hashtable;
import java.util.List;
import javax.naming.CompositeName;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingException;
import javax.naming.OperationNotSupportedException;
import javax.naming.spi.InitialContextFactory;

/**
 * A read-only JNDI context for the broker at {@code java.naming.provider.url}. It has {@code ConnectionFactory},
 * {@code XAConnectionFactory} and {@code dynamicQueues/NAME}. Closing it lets an embedded broker stop once its
 * connections are closed.
 */
public final class ParleyContextFactory implements InitialContextFactory {
    private static final String QUEUES = "dynamicQueues/";
    private static final List<String> FACTORIES = List.of("ConnectionFactory", "XAConnectionFactory");

    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
        Object url = environment.get(Context.PROVIDER_URL);
        if (url == null) {
            throw new ConfigurationException("Set " + Context.PROVIDER_URL + " to a Parley URL such as file:DIR.");
        }
        ParleyConnectionFactory factory = new ParleyConnectionFactory(url.toString());
        // Of the thirty methods of Context, a read-only one has a use for five.
        return (Context) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Context.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "lookup", "lookupLink" ->
                        arguments[0].toString().isEmpty() ? proxy : lookup(arguments[0].toString(), factory);
                    case "getEnvironment" -> environment.clone();
                    case "getNameParser" -> (NameParser) CompositeName::new;
                    case "getNameInNamespace" -> "";
                    case "close" -> {
                        factory.close();
                        yield null;
                    }
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "Parley at " + url;
                    default ->
                        throw new OperationNotSupportedException(
                                "Parley's JNDI context only looks names up; it cannot " + method.getName() + ".");
                });
    }

    private static Object lookup(String name, ParleyConnectionFactory factory) throws NamingException {
        if (FACTORIES.contains(name)) {
            return factory;
        }
        if (!name.startsWith(QUEUES)) {
            throw new NameNotFoundException("Parley has nothing named '" + name + "'. It has "
                    + String.join(", ", FACTORIES) + " and " + QUEUES + "NAME." + NearMiss.hint(name, FACTORIES));
        }
        try {
            return ParleyQueue.named(name.substring(QUEUES.length()));
        } catch (BrokerException e) {
            throw new NameNotFoundException(e.getMessage());
        }
    }
}
