package io.parley.rar;

import io.parley.console.Console;
import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an embedded broker, or with {@code url} uses a remote one. Each property falls back on {@code parley.NAME}. */
public class ParleyResourceAdapter implements ResourceAdapter, Serializable {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(ParleyResourceAdapter.class);
    private static final long MAIN_WAIT_SECONDS = 30;

    /** The adapter that the server itself configured, within this deployment of the archive. */
    private static final CompletableFuture<Void> FIRST_START = new CompletableFuture<>();

    private static final AtomicReference<@Nullable Container> MAIN = new AtomicReference<>();

    private @Nullable String url;
    private @Nullable String userName;
    private @Nullable String password;
    private @Nullable String dataDir;
    private @Nullable String endpoint;
    private @Nullable String options;
    private @Nullable String console;
    private @Nullable String metrics;
    private @Nullable String nonAtomic;
    private transient @Nullable Console shown;
    private transient @Nullable Console measured;
    private transient volatile @Nullable Container container;
    private transient volatile boolean extra;

    public @Nullable String getUrl() {
        return url;
    }

    public void setUrl(@Nullable String url) {
        this.url = url;
    }

    public @Nullable String getUserName() {
        return userName;
    }

    public void setUserName(@Nullable String userName) {
        this.userName = userName;
    }

    public @Nullable String getPassword() {
        return password;
    }

    public void setPassword(@Nullable String password) {
        this.password = password;
    }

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

    public @Nullable String getConsole() {
        return console;
    }

    public void setConsole(@Nullable String console) {
        this.console = console;
    }

    public @Nullable String getMetrics() {
        return metrics;
    }

    public void setMetrics(@Nullable String metrics) {
        this.metrics = metrics;
    }

    public @Nullable String getNonAtomic() {
        return nonAtomic;
    }

    public void setNonAtomic(@Nullable String nonAtomic) {
        this.nonAtomic = nonAtomic;
    }

    @Override
    public synchronized void start(BootstrapContext context) throws ResourceAdapterInternalException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        // WildFly starts a further adapter for each definition annotation, without the settings, and under another
        // loader.
        extra = ServerSetup.isWildFly()
                && before != getClass().getClassLoader()
                && Stream.of(url, userName, dataDir, endpoint, options, console, metrics, nonAtomic)
                        .allMatch(Objects::isNull);
        if (extra) {
            return;
        }
        thread.setContextClassLoader(getClass().getClassLoader());
        try {
            String location = location();
            Connections connections = new Connections(
                    location,
                    Login.of(
                            setting(userName, "userName"),
                            password == null || password.isEmpty() ? System.getProperty("parley.password") : password));
            container = new Container(connections, context, setting(nonAtomic, "nonAtomic"));
            MAIN.set(container);
            LOG.info(connections.isRemote() ? "Parley uses the broker at {}." : "Parley is running on {}.", location);
            ServerSetup.warn(location);
            shown = open(connections, setting(console, "console"), "console", Console::start);
            measured = open(connections, setting(metrics, "metrics"), "metrics", Console::startMetrics);
            if (shown != null) {
                LOG.info("Open Parley's console with this link, which works once: {}", shown.newLink());
            }
        } catch (BrokerException e) {
            throw new ResourceAdapterInternalException("Parley cannot start. " + e.getMessage(), e);
        } finally {
            FIRST_START.complete(null);
            thread.setContextClassLoader(before);
        }
    }

    /** Opens the console or the metrics page. A failure is only logged, since messaging must not depend on either. */
    private static @Nullable Console open(
            Connections connections, String address, String what, BiFunction<Port, String, Console> start) {
        if (address.isEmpty() || address.equalsIgnoreCase("off")) {
            return null;
        }
        try {
            if (connections.isRemote()) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT, "A remote broker shows its own, with parley server --" + what + ".");
            }
            return start.apply(connections.ofHost().port(), address);
        } catch (BrokerException e) {
            LOG.error("Parley runs without its {}. {}", what, e.getMessage());
            return null;
        }
    }

    @Override
    public void stop() {
        Stream.of(shown, measured).filter(Objects::nonNull).forEach(Console::close);
        shown = null;
        measured = null;
        Container running = container;
        container = null;
        if (running != null) {
            MAIN.compareAndSet(running, null);
            running.close();
        }
    }

    @Override
    public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec) throws ResourceException {
        container().activate(factory, (ParleyActivationSpec) spec);
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {
        Container running = extra ? MAIN.get() : container;
        if (running != null) {
            running.deactivate(factory);
        }
    }

    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
        return container().unrecovered();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    boolean isRunning() {
        return container != null;
    }

    Container container() throws ResourceException {
        Container running = container;
        if (running == null && extra) {
            FIRST_START
                    .copy()
                    .completeOnTimeout(null, MAIN_WAIT_SECONDS, TimeUnit.SECONDS)
                    .join();
            running = MAIN.get();
        } else if (running == null) {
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

    private String location() {
        String remote = setting(url, "url");
        String directory = setting(dataDir, "dataDir");
        String address = setting(endpoint, "endpoint");
        if (!remote.isEmpty() && !RemotePorts.serves(remote)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The property url must begin with tcp:// or tls://, and is '" + remote
                            + "'. For an embedded broker, set dataDir instead.");
        }
        String base = remote.isEmpty()
                ? Client.urlOf(directory.isEmpty() ? ServerSetup.defaultDirectory() : Path.of(directory))
                : remote;
        String query = Stream.of(
                        address.isEmpty() || !remote.isEmpty() ? "" : "endpoint=" + address,
                        setting(options, "options"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("&"));
        return query.isEmpty() ? base : base + (base.contains("?") ? "&" : "?") + query;
    }

    private static String setting(@Nullable String configured, String name) {
        return (configured == null || configured.isBlank() ? System.getProperty("parley." + name, "") : configured)
                .strip();
    }
}
