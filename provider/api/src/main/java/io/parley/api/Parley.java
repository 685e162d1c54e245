package io.parley.api;

import io.parley.api.spi.BrokerOpener;
import jakarta.jms.ConnectionFactory;
import java.util.ServiceLoader;

/**
 * Connection factories without JNDI. Needs {@code io.parley:parley-jms} on the class path or, for an embedded broker,
 * {@code io.parley:parley-broker}.
 */
public final class Parley {
    private Parley() {}

    /**
     * A factory for a provider URL such as {@code tls://host:4020} or {@code file:data}.
     */
    public static ParleyFactory connectionFactory(String url) {
        return opener().connectionFactory(url, null, null);
    }

    /** The same, with the login for connections that give none. */
    public static ParleyFactory connectionFactory(String url, String user, String password) {
        return opener().connectionFactory(url, user, password);
    }

    /**
     * Registers a procedure for the queues of the factory's database that name it, now or later. Readers start as
     * groups wait, up to each queue's {@code MAX_QUEUE_READERS}. A broker that is down is waited for.
     *
     * @param factory one that this class, JNDI or an {@link EmbeddedBroker} gave
     */
    public static Activation activate(ConnectionFactory factory, String name, Procedure procedure) {
        return opener().activate(factory, name, procedure);
    }

    static BrokerOpener opener() {
        return ServiceLoader.load(BrokerOpener.class, BrokerOpener.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException(
                                "No provider is on the class path. Add the dependency io.parley:parley-broker, or parley-jms for a remote client."));
    }
}
