package io.parley.jms.session;

import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Failures;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.client.Client;
import io.parley.jms.message.Messages;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Delivery;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a session's messages. */
final class Sender {
    /** In a container, contexts close after each transaction, so their implicit dialogs outlive them. */
    private static final String CONTAINER_SCOPE = "container";

    private static final int UPLOADS_IN_FLIGHT = 8;

    /** So many answers may lie unread. The broker drops a client that lets them pile up. */
    private static final int MAX_UNREAD = 512;

    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(1);

    final AsyncSends async;

    private final ParleyConnection connection;
    private final Client client;
    private final SessionWork work;
    private final String id = UUID.randomUUID().toString();
    private final String scope;
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong unread = new AtomicLong();
    private final Map<String, Long> acceptedNanos = new ConcurrentHashMap<>();

    /** A message that has been checked and given its headers, and is ready to send. */
    interface Sending {
        /** Sends it in a transaction. It may be run again in another. */
        void in(long transaction, boolean ahead);
    }

    Sender(ParleyConnection connection, SessionWork work) {
        this.connection = connection;
        this.client = connection.client;
        this.work = work;
        this.scope = connection.enlistment() == null ? id : CONTAINER_SCOPE;
        this.async = new AsyncSends(work);
    }

    void send(
            @Nullable Destination destination,
            @Nullable Message message,
            SendOptions options,
            @Nullable CompletionListener listener)
            throws JMSException {
        if (message == null) {
            throw new MessageFormatException("The message is null.");
        }
        String key = message.propertyExists(Delivery.KEY) ? message.getStringProperty(Delivery.KEY) : null;
        Target target = Messages.isTopic(destination)
                ? new Target.ToTopic(
                        ParleyTopic.of((Topic) destination).getTopicName(),
                        key,
                        options.priority(),
                        client.autoCreate(),
                        connection.origin())
                : ParleyQueue.of(destination).target(key, options.priority(), client.autoCreate(), scope);
        message.setJMSDestination(destination);
        String type = requireNonNullElse(message.getJMSType(), BuiltIns.DEFAULT);
        boolean ends = message.propertyExists(Messages.END_DIALOG) && message.getBooleanProperty(Messages.END_DIALOG);
        boolean reply = Messages.takesReplies(destination);
        Sending sending = ends
                ? sendAndEnd(target, type, message, options, reply)
                : prepare(target, type, message, options, reply);
        if (work.isRetrying()) {
            // A retry must learn its exact error.
            acceptedNanos.clear();
        }
        if (listener == null && mayGoAhead(target, reply)) {
            runAhead(
                    sending,
                    target instanceof Target.ToService ? destination + " " + type : String.valueOf(destination));
        } else if (listener == null) {
            run(sending);
        } else {
            connection.refuseInContainer("An asynchronous send");
            if (connection.enlistment() != null && work.isEnlisted()) {
                throw Failures.illegalState(
                        "An asynchronous send cannot join the thread's transaction. Send without a CompletionListener.");
            }
            async.add(sending, message, listener);
        }
    }

    void send(Target target, String type, Message message) throws JMSException {
        run(prepare(target, type, message, SendOptions.DEFAULTS, false));
    }

    private void run(Sending sending) {
        run(sending, false);
    }

    private void run(Sending sending, boolean ahead) {
        async.awaitSent();
        work.within(transaction -> {
            sending.in(transaction, ahead);
            return true;
        });
    }

    /**
     * Sends without waiting for the answer if the destination has recently accepted a send. That saves a round trip,
     * and a refusal then fails the commit.
     */
    private void runAhead(Sending sending, String destination) {
        Long accepted = acceptedNanos.get(destination);
        if (accepted != null && System.nanoTime() - accepted < TRUSTED_NANOS) {
            try {
                run(sending, true);
                return;
            } catch (BrokerException e) {
                // A send that commits by itself is repeated, for its exact error.
                if (e.number() != Errors.ROLLED_BACK || work.transaction() != Request.NO_TRANSACTION) {
                    throw e;
                }
            }
        }
        acceptedNanos.values().removeIf(nanos -> System.nanoTime() - nanos >= TRUSTED_NANOS);
        acceptedNanos.remove(destination);
        run(sending);
        acceptedNanos.put(destination, System.nanoTime());
    }

    private Sending prepare(Target target, String type, Message message, SendOptions options, boolean reply)
            throws JMSException {
        stamp(message, options);
        Messages.Encoded encoded = Messages.encode(message);
        Limits.check("The message", encoded.lengthBytes(), Limits.MESSAGE_BYTES, "bytes", Errors.MESSAGE_TOO_LARGE);
        return (transaction, ahead) -> {
            Iterator<byte[]> pieces = encoded.pieces();
            byte[] first = pieces.next();
            Request.Send send = new Request.Send(
                    transaction,
                    client.database(),
                    target,
                    type,
                    first,
                    upload(pieces, target, transaction, reply),
                    options.delayMillis(),
                    options.liveMillis(),
                    options.deliveryMode() == DeliveryMode.NON_PERSISTENT,
                    ahead,
                    reply);
            if (!ahead) {
                List<UUID> handles = work.await(send, transaction);
                if (!handles.isEmpty() && message instanceof ParleyMessage own) {
                    own.sentOn(handles.get(0)::toString);
                }
            } else if (target instanceof Target.ToService && message instanceof ParleyMessage own) {
                own.sentOn(sendForHandle(send));
            } else {
                client.port().tell(send);
            }
        };
    }

    /** Sends ahead. What it returns gives the dialog's handle, at which the sender can wait for a reply, or throws the refusal. */
    private Supplier<String> sendForHandle(Request.Send send) {
        CompletableFuture<List<UUID>> answer = client.port().submitLazily(send);
        Supplier<String> handle = () -> Port.join(answer).get(0).toString();
        if (unread.incrementAndGet() % MAX_UNREAD == 0) {
            try {
                Port.join(answer);
            } catch (BrokerException failsTheCommit) {
                return handle;
            }
        }
        return handle;
    }

    private List<Long> upload(Iterator<byte[]> pieces, Target target, long transaction, boolean reply) {
        List<CompletableFuture<Long>> uploads = new ArrayList<>();
        while (pieces.hasNext()) {
            if (uploads.size() >= UPLOADS_IN_FLIGHT) {
                Port.join(uploads.get(uploads.size() - UPLOADS_IN_FLIGHT));
            }
            uploads.add(client.port()
                    .submit(new Request.Upload(transaction, client.database(), target, pieces.next(), reply)));
        }
        return uploads.isEmpty() ? List.of() : uploads.stream().map(Port::join).toList();
    }

    /** A message with neither type nor body only ends the dialog. With an error code it never travels itself. */
    private Sending sendAndEnd(Target target, String type, Message message, SendOptions options, boolean reply)
            throws JMSException {
        if (!(target instanceof Target.ToDialogs dialogs)) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    Messages.END_DIALOG
                            + " needs a dialog: send to the JMSReplyTo of a received message, or to dialog:HANDLE.");
        }
        ErrorBody error = errorOf(message);
        boolean travels = message.getJMSType() != null || !message.isBodyAssignableTo(Void.class);
        if (travels && error != null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "A dialog that ends with an error drops what it has not sent. Set " + Messages.ERROR_CODE
                            + " on a message with no type and no body.");
        }
        Sending last = prepare(target, type, message, options, reply);
        return (transaction, ahead) -> {
            if (travels) {
                last.in(transaction, false);
            }
            if (error != null) {
                // The dialog's other messages go with it.
                work.prefetched.giveBack();
            }
            try {
                work.await(
                        new Request.End(
                                transaction,
                                client.database(),
                                dialogs.handles().get(0),
                                error,
                                false),
                        transaction);
            } catch (BrokerException e) {
                // A dialog that has gone needs no end.
                if (!reply || e.number() != Errors.HANDLE_NOT_FOUND) {
                    throw e;
                }
            }
        };
    }

    private static @Nullable ErrorBody errorOf(Message message) throws JMSException {
        if (!message.propertyExists(Messages.ERROR_CODE)) {
            return null;
        }
        String description = message.getStringProperty(Messages.ERROR_DESCRIPTION);
        if (description == null) {
            throw new BrokerException(
                    Errors.NO_DESCRIPTION,
                    Messages.ERROR_CODE + " needs " + Messages.ERROR_DESCRIPTION + " beside it.");
        }
        return new ErrorBody(message.getIntProperty(Messages.ERROR_CODE), description);
    }

    private void stamp(Message message, SendOptions options) throws JMSException {
        long nowMillis = System.currentTimeMillis();
        message.setJMSMessageID(options.withoutId() ? null : "ID:" + id + ":" + sent.incrementAndGet());
        message.setJMSTimestamp(options.withoutTimestamp() ? 0 : nowMillis);
        message.setJMSDeliveryTime(nowMillis + Math.min(options.delayMillis(), Long.MAX_VALUE - nowMillis));
        message.setJMSExpiration(
                options.liveMillis() == 0 ? 0 : nowMillis + Math.min(options.liveMillis(), Long.MAX_VALUE - nowMillis));
        message.setJMSDeliveryMode(options.deliveryMode());
        message.setJMSPriority(options.priority());
    }

    /**
     * Whether a send may return before the broker has answered. It may not in an XA branch, which another connection
     * could prepare before the send has arrived; nor to a temporary destination, which may go at any time.
     */
    private boolean mayGoAhead(Target target, boolean reply) {
        String name = target instanceof Target.ToQueue queue
                ? queue.queue()
                : target instanceof Target.ToTopic topic ? topic.topic() : null;
        return client.sendAhead()
                && (name == null ? target instanceof Target.ToService && !reply : !Names.isHidden(name))
                && !work.isEnlisted();
    }
}
