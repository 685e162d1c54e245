package io.parley.rar;

import static java.util.Objects.requireNonNullElse;

import io.parley.api.BatchListener;
import io.parley.jms.Failures;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.activation.Feed;
import io.parley.jms.activation.Handler;
import io.parley.jms.activation.ListenerCall;
import io.parley.jms.activation.Monitor;
import io.parley.jms.client.Client;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A message-driven bean that is deployed: what it reads, and how a delivery goes. Thread-safe. */
final class Bean implements Handler {
    private static final Logger LOG = LoggerFactory.getLogger(Bean.class);

    private final Container container;
    private final MessageEndpointFactory factory;
    private final ActivationTerms terms;
    private final Monitor monitor;
    private final boolean batches;
    private final UUID claim = UUID.randomUUID();

    /** Its topic's subscription, which the port renews after a lost connection. Guarded by this. */
    private @Nullable Feed subscribed;

    Bean(Container container, MessageEndpointFactory factory, ActivationTerms terms) {
        this.container = container;
        this.factory = factory;
        this.terms = terms;
        this.batches = BatchListener.class.isAssignableFrom(factory.getEndpointClass());
        this.monitor = new Monitor(
                "Message-driven bean " + factory.getEndpointClass().getSimpleName(),
                this,
                container.starter,
                terms.readers(),
                terms.batch());
    }

    Login login() {
        return terms.login();
    }

    /** Whether both beans would share one subscription that neither has named, and so each get only some messages. */
    boolean clashesWith(Bean other) {
        return terms.formerSubscription() != null
                && other.terms.formerSubscription() != null
                && Objects.equals(terms.subscription(), other.terms.subscription());
    }

    void start() {
        monitor.start();
        if (terms.destination() == null) {
            LOG.info(
                    "{} names no destination, so reads the queues whose PROCEDURE_NAME is {}.",
                    factory.getEndpointClass().getSimpleName(),
                    terms.procedure());
        }
    }

    void stop() {
        monitor.stop();
        unsubscribe();
    }

    @Override
    public synchronized Feed bind() {
        container.deploy(factory.getEndpointClass().getClassLoader());
        Client any = container.connections.of(terms.login());
        Client client = any.as(requireNonNullElse(terms.database(), any.database()), null);
        Port port = client.port();
        if (terms.destination() instanceof ParleyTopic topic) {
            if (subscribed != null && (subscribed.client().port() != port || isGone(subscribed))) {
                unsubscribe();
            }
            if (subscribed == null) {
                // Shared, so that the same bean on several servers divides a named subscription's messages.
                String queue = port.call(new Request.Subscribe(
                        claim,
                        client.database(),
                        topic.getTopicName(),
                        client.autoCreate() && terms.creates(),
                        terms.clientId(),
                        terms.subscription(),
                        terms.durable(),
                        terms.subscription() != null,
                        terms.selector(),
                        null,
                        terms.formerSubscription()));
                subscribed = new Feed(client, new Source(queue, null, null, null, false, false), null);
            }
            return subscribed;
        }
        if (!(terms.destination() instanceof ParleyQueue queue)) {

            port.call(new Request.Use(client.database()));
            return Feed.ofProcedure(client, terms.procedure(), terms.systemMessages(), terms.selector());
        }
        Source named = queue.source(client.autoCreate() && terms.creates());
        Source source = new Source(
                named.queue(),
                named.service(),
                named.handle(),
                named.group(),
                named.systemMessages() || terms.systemMessages(),
                named.create(),
                terms.selector());
        return resolve(new Feed(client, source, null));
    }

    @Override
    public void deliver(Client client, List<Message> messages, long hold)
            throws ResourceException, NoSuchMethodException {
        Port port = client.port();
        Method method = batches
                ? BatchListener.class.getMethod("onMessages", List.class)
                : MessageListener.class.getMethod("onMessage", Message.class);
        boolean transacted = factory.isDeliveryTransacted(method);
        ManagedResource resource = new ManagedResource(container, terms.login(), () -> port);
        MessageEndpoint endpoint = factory.createEndpoint(transacted ? container.named(resource, terms.login()) : null);
        boolean succeeded = false;
        try {
            beforeDelivery(endpoint, method);
            try {
                if (transacted) {
                    port.call(new Request.Adopt(hold, resource.use()));
                }
                succeeded = call(endpoint, messages, port, hold);
            } finally {
                if (transacted && !succeeded) {
                    container.jta.setRollbackOnly();
                }
                afterDelivery(endpoint, port, hold);
            }
        } finally {
            endpoint.release();
        }
        if (!transacted) {
            port.call(succeeded ? new Request.Commit(hold) : new Request.Rollback(hold, Blame.FAILED));
        }
    }

    private static Feed resolve(Feed feed) {
        Port port = feed.client().port();
        long transaction = port.call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            port.call(new Request.Resolve(transaction, feed.client().database(), feed.source()));
        } finally {
            port.call(new Request.Rollback(transaction, Blame.UNSEEN));
        }
        return feed;
    }

    /** Whether the subscription can no longer be read, as when its topic was dropped. */
    private static boolean isGone(Feed subscription) {
        try {
            resolve(subscription);
            return false;
        } catch (BrokerException e) {
            return e.number() == Errors.OBJECT_NOT_FOUND || e.number() == Errors.PERMISSION_DENIED;
        }
    }

    private synchronized void unsubscribe() {
        if (subscribed != null) {
            subscribed
                    .client()
                    .port()
                    .submit(new Request.Release(claim))
                    .exceptionally(gone -> Request.Done.DONE)
                    .join();
        }
        subscribed = null;
    }

    private boolean call(MessageEndpoint endpoint, List<Message> messages, Port port, long hold) {
        try {
            if (batches) {
                ListenerCall.run(messages.get(0), () -> ((BatchListener) endpoint).onMessages(messages));
            } else {
                ((MessageListener) endpoint).onMessage(messages.get(0));
            }
            return true;
        } catch (RuntimeException | Error e) {
            // The server has logged it, and wrapped it.
            port.tell(Failures.explanation(hold, e));
            return false;
        }
    }

    private void beforeDelivery(MessageEndpoint endpoint, Method method)
            throws ResourceException, NoSuchMethodException {
        TransactionManager manager = terms.manager();
        if (manager == null) {
            endpoint.beforeDelivery(method);
            return;
        }
        try {
            manager.setTransactionTimeout(terms.timeoutSeconds());
            try {
                endpoint.beforeDelivery(method);
            } finally {
                manager.setTransactionTimeout(0);
            }
        } catch (SystemException e) {
            throw new ResourceException("The transaction timeout cannot be set.", e);
        }
    }

    /**
     * Ends a delivery. A failed commit is logged and not thrown: its message has gone back, so there is no need to
     * pause.
     */
    private void afterDelivery(MessageEndpoint endpoint, Port port, long hold) {
        try {
            endpoint.afterDelivery();
        } catch (ResourceException e) {
            if (e.getCause() != null && e.getCause().getCause() != null) {
                port.tell(Failures.explanation(hold, e));
            }
            LOG.warn(
                    "Message-driven bean {} could not commit a delivery: {}",
                    factory.getEndpointClass().getSimpleName(),
                    String.valueOf(e.getCause() == null ? e : e.getCause()));
        }
    }
}
