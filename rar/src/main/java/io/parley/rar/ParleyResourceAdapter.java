package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.jms.Client;
import io.parley.jms.Lender;
import io.parley.jms.ParleyXaResource;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the embedded broker. A server may make several adapters; those with one data directory share one broker. */
public class ParleyResourceAdapter implements ResourceAdapter, Serializable {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(ParleyResourceAdapter.class);

    private @Nullable String dataDir;
    private @Nullable String endpoint;
    private @Nullable String options;
    private transient volatile @Nullable Container container;

    public @Nullable String getDataDir() {
        return dataDir;
    }

    public void setDataDir(@Nullable String dataDir) {
        this.dataDir = dataDir;
    }

    public @Nullable String getEndpoint() {
        return endpoint;
    }

    public void setEndpoint(@Nullable String endpoint) {
        this.endpoint = endpoint;
    }

    public @Nullable String getOptions() {
        return options;
    }

    public void setOptions(@Nullable String options) {
        this.options = options;
    }

    @Override
    public synchronized void start(BootstrapContext context) throws ResourceAdapterInternalException {
        String home = System.getProperty("jboss.server.data.dir", System.getProperty("com.sun.aas.instanceRoot", "."));
        String directory =
                setting(dataDir, "parley.dataDir", Path.of(home, "parley").toString());
        String address = setting(endpoint, "parley.endpoint", "");
        String query = Stream.of(address.isEmpty() ? "" : "endpoint=" + address, setting(options, "parley.options", ""))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("&"));
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(getClass().getClassLoader());
        try {
            container = new Container(
                    Client.open(Client.urlOf(Path.of(directory)) + (query.isEmpty() ? "" : "?" + query)), context);
            LOG.info("Parley is running on {}.", directory);
        } catch (BrokerException e) {
            throw new ResourceAdapterInternalException("Parley cannot start. " + e.getMessage(), e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Override
    public void stop() {
        Container running = container;
        container = null;
        if (running != null) {
            running.close();
        }
    }

    @Override
    public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec) throws ResourceException {
        container().activate(factory, (ParleyActivationSpec) spec);
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {
        Container running = container;
        if (running != null) {
            running.deactivate(factory);
        }
    }

    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
        return new XAResource[] {new ParleyXaResource(container().client.port(), Lender::current)};
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    Container container() throws ResourceException {
        Container running = container;
        if (running == null) {
            // WildFly begins its recovery scans before start() returns, so wait for a start in progress.
            synchronized (this) {
                running = container;
            }
        }
        if (running == null) {
            throw new ResourceException("The Parley resource adapter is not running. See the server's log for why.");
        }
        return running;
    }

    private static String setting(@Nullable String configured, String property, String absent) {
        return (configured == null || configured.isBlank() ? System.getProperty(property, absent) : configured).strip();
    }
}
