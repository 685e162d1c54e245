package io.parley.api.spi;

import io.parley.api.Activation;
import io.parley.api.EmbeddedBroker;
import io.parley.api.ParleyFactory;
import io.parley.api.Procedure;
import jakarta.jms.ConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Opens embedded brokers and connection factories. Found through {@link java.util.ServiceLoader}. */
public interface BrokerOpener {
    /** Opens the broker at a provider URL. */
    EmbeddedBroker open(String url);

    /** A factory for a provider URL, with the login for connections that give none. */
    ParleyFactory connectionFactory(String url, @Nullable String user, @Nullable String password);

    /** Registers a procedure. */
    Activation activate(ConnectionFactory factory, String name, Procedure procedure);
}
