package io.parley.broker.link;

import static java.util.Objects.requireNonNullElse;

import io.parley.broker.options.LinkOptions;
import io.parley.broker.storage.Threads;
import io.parley.engine.host.TransportSettings;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.wire.Credentials;
import io.parley.wire.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the transport's port and gate as the catalog wants them. One thread does it all, in the order asked. */
public final class EndpointKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(EndpointKeeper.class);
    private static final long RETRY_MILLIS = 1000;

    private final Transport transport;
    private final Transport.Listener listener;
    private final Credentials folder;
    private final LinkOptions options;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, task -> Threads.create("parley-endpoint", task), new ThreadPoolExecutor.DiscardPolicy());

    // Only that thread uses these.
    private Definition.@Nullable NetworkEndpoint definition;
    private @Nullable CatalogGate gate;
    private @Nullable Address listening;
    private @Nullable InetSocketAddress bound;
    private @Nullable String failure;
    private boolean opened;
    private boolean retrying;

    EndpointKeeper(Transport transport, Transport.Listener listener, Credentials folder, LinkOptions options) {
        this.transport = transport;
        this.listener = listener;
        this.folder = folder;
        this.options = options;
        thread.setKeepAliveTime(10, TimeUnit.SECONDS);
        thread.allowCoreThreadTimeOut(true);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Lets it listen. A port that an option names must be free; the catalog's is waited for, or nobody could alter it. */
    public void open() {
        thread.execute(() -> {
            opened = true;
            listen();
        });
        String fault = ask(() -> definition == null ? failure : null);
        if (fault != null) {
            throw new BrokerException(Errors.PORT_IN_USE, fault);
        }
    }

    public void configure(TransportSettings settings) {
        thread.execute(() -> {
            boolean sameKind = (definition == null) == (settings.endpoint() == null);
            definition = settings.endpoint();
            gate = definition == null ? null : new CatalogGate(settings, folder, options.kerberos());
            String obstacle = gate == null ? null : gate.obstacle();
            if (obstacle != null || !sameKind) {
                transport.closeLinks(requireNonNullElse(obstacle, "The endpoint has been created or dropped."));
            }
            transport.guardWith(gate == null ? folder : gate);
            listen();
        });
    }

    public void dial(String text) {
        thread.execute(() -> {
            String obstacle = gate != null
                    ? gate.obstacle()
                    : options.endpoint() != null || folder.trustsAnyone()
                            ? null
                            : "This instance has no endpoint. Run parley pair, or CREATE ENDPOINT.";
            if (obstacle == null) {
                transport.dial(
                        Address.parseAll(text).stream()
                                .map(each -> InetSocketAddress.createUnresolved(each.host(), each.port()))
                                .toList(),
                        text);
            } else {
                listener.dialFailed(text, obstacle);
            }
        });
    }

    /** Waits for the changes so far. Returns why it does not listen, or null. */
    public @Nullable String await() {
        return ask(() -> failure);
    }

    void close() {
        thread.shutdown();
    }

    private @Nullable String ask(Supplier<@Nullable String> question) {
        CompletableFuture<@Nullable String> answer = new CompletableFuture<>();
        thread.execute(() -> answer.complete(question.get()));
        // After a close nothing runs any more.
        return thread.isShutdown()
                ? null
                : answer.completeOnTimeout("The endpoint did not open within 60 s.", 60, TimeUnit.SECONDS)
                        .join();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a close cancels it
    private void listen() {
        Address wanted = definition == null
                ? options.endpoint()
                : definition.state() == Definition.EndpointState.STOPPED || definition.port() == 0
                        ? null
                        : new Address(definition.host(), definition.port());
        if (!opened || (Objects.equals(wanted, listening) && failure == null)) {
            return;
        }
        if (bound != null) {
            transport.stopListening(bound);
        }
        bound = null;
        listening = wanted;
        try {
            if (wanted != null) {
                bound = transport.listen(wanted.host(), wanted.port());
                LOG.info("Parley accepts links from other instances on {}.", bound);
            }
            failure = null;
        } catch (IOException e) {
            if (!Objects.equals(failure, e.getMessage())) {
                LOG.error("{}", e.getMessage());
            }
            failure = String.valueOf(e.getMessage());
            if (!retrying) {
                retrying = true;
                thread.schedule(
                        () -> {
                            retrying = false;
                            listen();
                        },
                        RETRY_MILLIS,
                        TimeUnit.MILLISECONDS);
            }
        }
    }
}
