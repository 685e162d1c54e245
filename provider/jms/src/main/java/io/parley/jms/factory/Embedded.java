package io.parley.jms.factory;

import static java.util.Objects.requireNonNull;

import io.parley.api.Activation;
import io.parley.api.EmbeddedBroker;
import io.parley.api.ParleyFactory;
import io.parley.api.Procedure;
import io.parley.api.Results;
import io.parley.api.spi.BrokerOpener;
import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.session.ScriptResults;
import io.parley.protocol.Execution;
import jakarta.jms.ConnectionFactory;
import java.net.URL;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The embedded broker of {@code io.parley.api}. */
public final class Embedded implements EmbeddedBroker {
    private final String url;
    private final Client client;
    private final Map<String, ParleyConnectionFactory> factories = new ConcurrentHashMap<>();

    /** What {@link java.util.ServiceLoader} finds. */
    public static final class Opener implements BrokerOpener {
        @Override
        public EmbeddedBroker open(String url) {
            return Failures.api(() -> new Embedded(url));
        }

        @Override
        public ParleyFactory connectionFactory(String url, @Nullable String user, @Nullable String password) {
            return new ParleyConnectionFactory(url, null, user, password);
        }

        @Override
        public Activation activate(ConnectionFactory factory, String name, Procedure procedure) {
            if (!(factory instanceof ParleyConnectionFactory own)) {
                throw new IllegalArgumentException(
                        "A procedure needs a factory of Parley's own, not a pool's or a server's: " + factory.getClass()
                                + ".");
            }
            return Failures.api(() -> new RegisteredProcedure(
                            own, requireNonNull(name, "name"), requireNonNull(procedure, "procedure"))
                    .start());
        }
    }

    private Embedded(String url) {
        this.url = url;
        this.client = Client.open(url);
    }

    @Override
    public ConnectionFactory connectionFactory() {
        return connectionFactory(client.database());
    }

    @Override
    public ConnectionFactory connectionFactory(String database) {
        return factories.computeIfAbsent(database, name -> new ParleyConnectionFactory(url, name, null, null));
    }

    @Override
    public Results execute(String script) {
        return Failures.api(() ->
                ScriptResults.of(client.port().execute(Execution.alone(client.database(), "statements", script))));
    }

    @Override
    public void deploy(URL file) {
        requireNonNull(
                file, "The definitions file is null: getResource() returns that for a name that it cannot find.");
        Failures.apiRun(() -> client.deploy(file));
    }

    @Override
    public void close() {
        factories.values().forEach(ParleyConnectionFactory::close);
        client.close();
    }
}
