package io.parley.jms;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import io.parley.engine.port.Target;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sends a session's messages. */
final class Outbox {
    /** In a container, contexts close after each transaction, so their implicit dialogs outlive them. */
    private static final String CONTAINER_SCOPE = "container";

    private final Client client;
    private final SessionWork work;
    private final String id = UUID.randomUUID().toString();
    private final String scope;
    private final AtomicLong sent = new AtomicLong();

    Outbox(Client client, SessionWork work, boolean inContainer) {
        this.client = client;
        this.work = work;
        this.scope = inContainer ? CONTAINER_SCOPE : id;
    }

    void send(@Nullable Destination destination, @Nullable Message message, SendOptions options) throws JMSException {
        if (message == null) {
            throw new MessageFormatException("The message is null.");
        }
        ParleyQueue queue = ParleyQueue.of(destination);
        Target target =
                queue.target(message.getStringProperty(Messages.KEY), options.priority(), client.autoCreate(), scope);
        message.setJMSDestination(destination);
        String type = message.getJMSType() == null ? BuiltIns.DEFAULT : message.getJMSType();
        List<UUID> handles = message.getBooleanProperty(Messages.END_DIALOG)
                ? sendAndEnd(target, type, message, options)
                : send(target, type, message, options);
        // So that the sender can wait for the reply at dialog:HANDLE. A received message keeps its own dialog.
        if (!handles.isEmpty() && message instanceof ParleyMessage own && !own.propertiesReadOnly) {
            own.properties.put(Messages.DIALOG, handles.get(0).toString());
        }
    }

    List<UUID> send(Target target, String type, Message message, SendOptions options) throws JMSException {
        byte[] content = stampAndEncode(message, options);
        return work.call(transaction -> new Request.Send(transaction, client.database(), target, type, content));
    }

    /** A message with neither type nor body only ends the dialog. With an error code it never travels itself. */
    private List<UUID> sendAndEnd(Target target, String type, Message message, SendOptions options)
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
        byte[] content = stampAndEncode(message, options);
        return work.within(transaction -> {
            if (travels) {
                client.port().call(new Request.Send(transaction, client.database(), target, type, content));
            }
            client.port()
                    .call(new Request.End(
                            transaction, client.database(), dialogs.handles().get(0), error, false));
            return dialogs.handles();
        });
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

    private byte[] stampAndEncode(Message message, SendOptions options) throws JMSException {
        long nowMillis = System.currentTimeMillis();
        message.setJMSMessageID(options.withoutId() ? null : "ID:" + id + ":" + sent.incrementAndGet());
        message.setJMSTimestamp(options.withoutTimestamp() ? 0 : nowMillis);
        message.setJMSDeliveryTime(nowMillis);
        message.setJMSExpiration(0);
        message.setJMSDeliveryMode(options.deliveryMode());
        message.setJMSPriority(options.priority());
        return Messages.encode(message);
    }
}
