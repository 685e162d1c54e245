package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.jms.Client;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A started adapter: its broker, what the server lends it, and its message-driven beans. Thread-safe. */
final class Container {
    /** Where an application ships its definitions, on its class path. */
    static final String DEFINITIONS = "META-INF/parley.sql";

    final Client client;
    final BootstrapContext context;
    final Jta jta;

    private final Map<MessageEndpointFactory, Activation> activations =
            Collections.synchronizedMap(new IdentityHashMap<>());

    /** The applications whose definitions are in place. A redeployed one has a new loader. */
    private final Map<ClassLoader, Boolean> deployed = Collections.synchronizedMap(new WeakHashMap<>());

    Container(Client client, BootstrapContext context) {
        this.client = client;
        this.context = context;
        this.jta = new Jta(client.port(), context.getTransactionSynchronizationRegistry());
    }

    /** Applies an application's definitions, the first time that it is seen. Two threads that both do so do no harm. */
    void deploy(@Nullable ClassLoader application) {
        if (application == null || deployed.containsKey(application)) {
            return;
        }
        try {
            Collections.list(application.getResources(DEFINITIONS)).forEach(client::deploy);
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The application's " + DEFINITIONS + " cannot be read: " + e, e);
        }
        deployed.put(application, true);
    }

    void activate(MessageEndpointFactory factory, ParleyActivationSpec spec) throws ResourceException {
        spec.validate();
        try {
            deploy(factory.getEndpointClass().getClassLoader());
            Activation activation = new Activation(this, factory, spec);
            activations.put(factory, activation);
            activation.start();
        } catch (BrokerException e) {
            activations.remove(factory);
            throw new ResourceException(
                    "Parley cannot activate " + factory.getEndpointClass().getSimpleName() + ". " + e.getMessage(),
                    Integer.toString(e.number()));
        }
    }

    void deactivate(MessageEndpointFactory factory) {
        Activation activation = activations.remove(factory);
        if (activation != null) {
            activation.stop();
        }
    }

    void close() {
        List.of(activations.keySet().toArray(new MessageEndpointFactory[0])).forEach(this::deactivate);
        client.close();
    }
}
