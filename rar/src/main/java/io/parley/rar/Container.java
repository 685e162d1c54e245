package io.parley.rar;

import static java.util.Objects.requireNonNullElse;

import io.parley.jms.activation.Starter;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.rar.server.AppServer;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A started adapter: its broker, what the server lends it, and its message-driven beans. Thread-safe. */
final class Container {
    /** Where an application ships its definitions, on its class path. */
    static final String DEFINITIONS = "META-INF/parley.sql";

    final Connections connections;
    final Jta jta;
    final Starter starter;
    final Outcomes outcomes;

    // All null in a server that is neither WildFly nor Payara.
    final @Nullable AppServer server;
    final @Nullable AdapterDirectory home;
    final @Nullable Databases databases;
    final @Nullable BranchResolver resolver;

    private final BootstrapContext context;
    private final @Nullable Runnable endRecovery;

    private final Map<MessageEndpointFactory, Bean> beans = Collections.synchronizedMap(new IdentityHashMap<>());

    /** The applications whose definitions are in place. A redeployed one has a new loader. */
    private final Map<ClassLoader, Boolean> deployed = Collections.synchronizedMap(new WeakHashMap<>());

    private record Task(Runnable body) implements Work {
        @Override
        public void run() {
            body.run();
        }

        @Override
        public void release() {
            // Deactivation and stop() end each kind of task, and a delivery must not be cut short.
        }
    }

    /** Takes over the connections. */
    Container(Connections connections, BootstrapContext context, String nonAtomic) {
        this.connections = connections;
        this.context = context;
        this.jta = new Jta(context.getTransactionSynchronizationRegistry(), () -> new JtaWork(this));
        this.starter = new Starter(this::schedule);
        this.outcomes = new Outcomes(starter);
        try {
            server = AppServer.of(context.getTransactionSynchronizationRegistry());
            if (server == null) {
                home = null;
                databases = null;
                resolver = null;
            } else {
                home = new AdapterDirectory(server.home());
                databases = new Databases(server, home.id, nonAtomic);
                resolver = new BranchResolver(connections, server, home, jta);
                if (ServerSetup.hasSharedNodeId()) {
                    server.identifyAs(home.id);
                }
            }
            schedule(starter);
        } catch (RuntimeException e) {
            connections.close();
            throw e instanceof RejectedExecutionException
                    ? new BrokerException(Errors.UNAVAILABLE, "The server gives it no thread: " + e.getMessage(), e)
                    : e;
        }
        if (resolver != null) {
            resolver.start();
        }
        endRecovery = server == null ? null : server.recoverWith(this::resources);
    }

    /** Applies an application's definitions, the first time that it is seen. Two threads that both do so do no harm. */
    void deploy(@Nullable ClassLoader application) {
        if (application == null || deployed.containsKey(application)) {
            return;
        }
        try {
            Collections.list(application.getResources(DEFINITIONS))
                    .forEach(file -> connections.ofHost().deploy(file));
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The application's " + DEFINITIONS + " cannot be read: " + e, e);
        }
        deployed.put(application, true);
    }

    void activate(MessageEndpointFactory factory, ParleyActivationSpec spec) throws ResourceException {
        try {
            Bean bean = new Bean(this, factory, ActivationTerms.of(spec, factory));
            if (Stream.of(beans.values().toArray(new Bean[0])).anyMatch(bean::clashesWith)) {
                throw ActivationProperties.wrong(
                        "subscriptionName is needed, since another durable bean has the same application, module and class.");
            }
            beans.put(factory, bean);
            bean.start();
        } catch (BrokerException e) {
            deactivate(factory);
            throw new ResourceException(
                    "Parley cannot activate " + factory.getEndpointClass().getSimpleName() + ". " + e.getMessage(),
                    Integer.toString(e.number()));
        }
    }

    void deactivate(MessageEndpointFactory factory) {
        Bean bean = beans.remove(factory);
        if (bean != null) {
            bean.stop();
        }
    }

    /** A resource for deliveries or for their recovery, which must go by one name. */
    XAResource named(ManagedResource resource, Login login) {
        return server == null ? resource : server.named(resource, "parley:" + requireNonNullElse(login.user(), ""));
    }
    /** The resources that the server's recovery has not been given in another way. */
    XAResource[] unrecovered() {
        return endRecovery == null ? resources() : new XAResource[0];
    }

    private XAResource[] resources() {
        return Stream.concat(
                        Stream.of(Login.ADAPTER),
                        Stream.of(beans.values().toArray(new Bean[0])).map(Bean::login))
                .distinct()
                .map(login -> named(
                        new ManagedResource(
                                this, login, () -> connections.of(login).port()),
                        login))
                .toArray(XAResource[]::new);
    }

    void close() {
        if (endRecovery != null) {
            endRecovery.run();
        }

        List.of(beans.keySet().toArray(new MessageEndpointFactory[0])).forEach(this::deactivate);
        starter.close();
        if (resolver != null) {
            resolver.close();
        }
        connections.close();
    }

    private void schedule(Runnable task) {
        try {
            context.getWorkManager().scheduleWork(new Task(task));
        } catch (WorkException e) {
            throw new RejectedExecutionException(e.getMessage(), e);
        }
    }
}
