package io.parley.jms;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.codec.ByteReader;
import io.parley.engine.codec.ByteWriter;
import io.parley.engine.codec.FormatException;
import io.parley.engine.port.Content;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.EndpointView;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Port;
import io.parley.jms.Header.BodyType;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns JMS messages into stored content and back. */
public final class Messages {
    static final String KEY = "JMSXGroupID";
    static final String DIALOG = "JMS_ParleyDialog";
    static final String END_DIALOG = "JMS_ParleyEndDialog";
    static final String ERROR_CODE = "JMS_ParleyErrorCode";
    static final String ERROR_DESCRIPTION = "JMS_ParleyErrorDescription";

    private static final String PREFIX = "JMS_Parley";
    private static final String DELIVERY_COUNT = "JMSXDeliveryCount";
    private static final int VERSION = 1;
    private static final byte[] NO_BYTES = new byte[0];

    private Messages() {}

    static byte[] encode(Message message) throws JMSException {
        String text = message instanceof TextMessage textMessage ? textMessage.getText() : null;
        byte[] bytes = null;
        BodyType bodyType = message instanceof TextMessage ? BodyType.TEXT : BodyType.NONE;
        if (message instanceof BytesMessage) {
            bodyType = BodyType.BYTES;
            bytes = message instanceof ParleyBytesMessage own ? own.bytes() : message.getBody(byte[].class);
        } else if (message instanceof MapMessage
                || message instanceof ObjectMessage
                || message instanceof StreamMessage) {
            throw Failures.unsupported("map, object or stream messages");
        }
        Destination replyTo = message.getJMSReplyTo();
        boolean implied = message instanceof ParleyMessage own && Objects.equals(replyTo, own.impliedReplyTo);
        Header header = new Header(
                bodyType,
                text != null || bytes != null,
                message.getJMSMessageID(),
                message.getJMSTimestamp(),
                message.getJMSCorrelationID(),
                nameOf(message.getJMSDestination()),
                implied ? null : nameOf(replyTo),
                message.getJMSType(),
                message.getJMSPriority(),
                message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT,
                propertiesOf(message));
        ByteWriter out = new ByteWriter(160);
        out.writeByte(VERSION);
        Header.CODEC.write(header, out);
        Content content = text == null
                ? new Content(Content.Format.BYTES, out.toByteArray(), bytes == null ? NO_BYTES : bytes)
                : Content.ofText(out.toByteArray(), text);
        return content.encode();
    }

    /** The message for a delivery, while the transaction that received it is open. */
    public static Message read(Port port, Delivery delivery) {
        return decode(port.read(delivery.body()), delivery, null);
    }

    static ParleyMessage decode(Content content, Delivery delivery, @Nullable ParleySession session) {
        Header header = headerOf(content, delivery);
        ParleyMessage message = switch (header.bodyType()) {
            case TEXT -> new ParleyTextMessage(session, header.hasBody() ? content.text() : null);
            case BYTES -> new ParleyBytesMessage(session, content.body());
            case NONE -> new ParleyMessage(session);
        };
        EndpointView dialog = delivery.dialog();
        boolean typed = dialog != null || !delivery.type().equals(BuiltIns.DEFAULT);
        message.setJMSType(typed ? delivery.type() : header.type());
        message.setJMSMessageID(header.messageId());
        message.setJMSTimestamp(header.timestampMillis());
        message.setJMSDeliveryTime(header.timestampMillis());
        message.setJMSCorrelationID(header.correlationId());
        message.setJMSDestination(
                new ParleyQueue(header.destination() == null ? delivery.queue() : header.destination()));
        message.setJMSPriority(header.priority());
        message.setJMSDeliveryMode(header.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        message.setJMSRedelivered(delivery.deliveries() > 0);
        message.impliedReplyTo = dialog == null ? null : ParleyQueue.ofDialog(dialog.handle());
        message.setJMSReplyTo(header.replyTo() == null ? message.impliedReplyTo : new ParleyQueue(header.replyTo()));
        header.properties().forEach(property -> message.properties.put(property.name(), property.value()));
        addFacts(message.properties, delivery, content);
        message.delivery = delivery;
        message.bodyReadOnly = true;
        message.propertiesReadOnly = true;
        return message;
    }

    private static void addFacts(Map<String, @Nullable Object> properties, Delivery delivery, Content content) {
        properties.put(DELIVERY_COUNT, delivery.deliveries() + 1);
        if (delivery.key() != null) {
            properties.putIfAbsent(KEY, delivery.key());
        }
        if (delivery.group() != null) {
            properties.put(PREFIX + "Group", delivery.group().toString());
        }
        if (delivery.deadLetterReason() != null) {
            properties.put(PREFIX + "DeadLetterReason", delivery.deadLetterReason());
        }
        EndpointView dialog = delivery.dialog();
        if (dialog != null) {
            properties.put(DIALOG, dialog.handle().toString());
            properties.put(PREFIX + "Conversation", dialog.conversation().toString());
            properties.put(PREFIX + "Sequence", delivery.sequence());
            properties.put(PREFIX + "Service", dialog.service());
            properties.put(PREFIX + "FarService", dialog.farService());
            properties.put(PREFIX + "Contract", dialog.contract());
        }
        ErrorBody error =
                delivery.type().equals(BuiltIns.ERROR) ? ErrorBody.parse(String.valueOf(content.text())) : null;
        if (error != null) {
            properties.put(ERROR_CODE, error.code());
            properties.put(ERROR_DESCRIPTION, error.description());
        }
    }

    /** A message that did not come through JMS has no header, and gets a plain one. */
    private static Header headerOf(Content content, Delivery delivery) {
        if (content.header().length > 0) {
            ByteReader in = new ByteReader(content.header());
            int version = in.readByte();
            if (version != VERSION) {
                throw new FormatException(
                        "a message's header has format " + version + "; it may come from a newer release of Parley");
            }
            return Header.CODEC.read(in);
        }
        BodyType type = content.format() != Content.Format.BYTES
                ? BodyType.TEXT
                : content.body().length > 0 ? BodyType.BYTES : BodyType.NONE;
        String id = "ID:" + delivery.group() + ":" + delivery.queuingOrder();
        return new Header(
                type,
                true,
                id,
                delivery.enqueuedAtMillis(),
                null,
                null,
                null,
                null,
                Message.DEFAULT_PRIORITY,
                true,
                List.of());
    }

    /** What the broker sets, and instructions to it, stay behind when a message is sent. */
    private static List<Header.Property> propertiesOf(Message message) throws JMSException {
        List<Header.Property> properties = new ArrayList<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            if (!name.startsWith(PREFIX) && !name.equals(DELIVERY_COUNT)) {
                properties.add(Header.Property.of(name, message.getObjectProperty(name)));
            }
        }
        return properties;
    }

    private static @Nullable String nameOf(@Nullable Destination destination) throws JMSException {
        return destination == null ? null : ParleyQueue.of(destination).getQueueName();
    }
}
