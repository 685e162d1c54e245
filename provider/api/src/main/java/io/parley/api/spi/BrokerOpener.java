package io.parley.api.spi;

import io.parley.api.EmbeddedBroker;

/** Opens embedded brokers. Found through {@link java.util.ServiceLoader}. */
public interface BrokerOpener {
    /** Opens the broker at a provider URL. */
    EmbeddedBroker open(String url);
}
