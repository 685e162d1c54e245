package io.parley.jms.message;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.client.Client;
import io.parley.jms.client.Temporaries;
import io.parley.jms.message.Header.BodyType;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.EndpointView;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Turns JMS messages into stored content and back. */
public final class Messages {
    public static final String END_DIALOG = "JMS_ParleyEndDialog";
    public static final String ERROR_CODE = "JMS_ParleyErrorCode";
    public static final String ERROR_DESCRIPTION = "JMS_ParleyErrorDescription";

    private static final String PREFIX = "JMS_Parley";
    private static final String DELIVERY_COUNT = "JMSXDeliveryCount";

    private Messages() {}

    /** A message's encoded content, which for a large body is read from its file as it is sent. */
    public record Encoded(byte[] start, @Nullable Spool rest, long lengthBytes) {
        public Iterator<byte[]> pieces() {
            if (rest == null && start.length <= Limits.PIECE_BYTES) {
                return List.of(start).iterator();
            }
            DataInputStream in = new DataInputStream(new SequenceInputStream(
                    new ByteArrayInputStream(start), rest == null ? InputStream.nullInputStream() : rest.input()));
            return LongStream.iterate(lengthBytes, left -> left > 0, left -> left - Limits.PIECE_BYTES)
                    .mapToObj(left -> {
                        byte[] piece = new byte[(int) Math.min(Limits.PIECE_BYTES, left)];
                        try {
                            in.readFully(piece);
                        } catch (IOException e) {
                            throw ParleyBytesMessage.spoolFailure(e);
                        }
                        return piece;
                    })
                    .iterator();
        }
    }

    public static Encoded encode(Message message) throws JMSException {
        MessageBodies.Body body = MessageBodies.of(message);
        Destination to = message.getJMSDestination();
        Destination replyTo = message.getJMSReplyTo();
        // On a dialog, the receiver replies on its own handle, so the reply destination that was implied is not sent.
        boolean implied = message instanceof ParleyMessage own
                && replyTo != null
                && (to == null || (!isTopic(to) && ParleyQueue.of(to).isDialog()))
                && (replyTo.equals(own.impliedReplyTo) || replyTo.equals(to));
        Header header = new Header(
                body.type(),
                body.isPresent(),
                message.getJMSMessageID(),
                message.getJMSTimestamp(),
                message.getJMSCorrelationID(),
                nameOf(to),
                implied ? null : nameOf(replyTo),
                message.getJMSType(),
                message.getJMSPriority(),
                message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT,
                propertiesOf(message),
                isTopic(to),
                isTopic(replyTo),
                message.getJMSExpiration(),
                message.getJMSDeliveryTime());
        byte[] head = header.encode();
        Spool spool = body.spool();
        byte[] small = spool == null ? null : spool.ifSmall();
        if (small != null) {
            byte[] whole = new Content(Content.Format.BYTES, head, small).encode();
            return new Encoded(whole, null, whole.length);
        }
        byte[] start = body.with(head).encode();
        return new Encoded(start, spool, start.length + (spool == null ? 0 : spool.length()));
    }

    /** What a selector sees of a message, from its first piece. Fails if that is not what a client would send. */
    public static Function<String, @Nullable Object> fieldsOf(byte[] piece, int deliveries) {
        Content content = Content.decode(piece);
        Header header = Header.of(content);
        if (header == null) {
            return name -> null;
        }
        Map<String, @Nullable Object> fields = new HashMap<>();
        header.properties().forEach(property -> fields.put(property.name(), property.value()));
        return name -> switch (name) {
            case "JMSDeliveryMode" -> header.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
            case "JMSPriority" -> header.priority();
            case "JMSMessageID" -> header.messageId();
            case "JMSTimestamp" -> header.timestampMillis();
            case "JMSCorrelationID" -> header.correlationId();
            case DELIVERY_COUNT -> deliveries + 1;
            case "JMSType" -> header.type();
            default -> fields.get(name);
        };
    }

    /** The message for a delivery, while the transaction that received it is open. */
    public static Message read(Client client, Delivery delivery) {
        return read(client, delivery, null);
    }

    public static ParleyMessage read(Client client, Delivery delivery, @Nullable MessageOwner session) {
        Iterator<byte[]> pieces = delivery.pieces().size() == 1
                ? List.of(client.port().read(client.database(), delivery, 0)).iterator()
                : IntStream.range(0, delivery.pieces().size())
                        .mapToObj(piece -> client.port().read(client.database(), delivery, piece))
                        .iterator();
        try {
            Content first = pieces.hasNext() ? Content.decode(pieces.next()) : Content.NONE;
            Header header = requireNonNullElseGet(Header.of(first), () -> plainHeader(first, delivery));
            ParleyMessage message = MessageBodies.read(header, first, pieces, client, session);
            setHeaders(message, header, delivery, session == null ? null : session.temporaries());
            header.properties().forEach(property -> message.properties.put(property.name(), property.value()));
            addFacts(message.properties, delivery, first);
            message.delivery = delivery;
            message.bodyReadOnly = true;
            message.propertiesReadOnly = true;
            return message;
        } catch (FormatException e) {
            throw new BrokerException(
                    Errors.STORAGE,
                    "A message on queue '" + delivery.queue() + "' cannot be read: " + e.getMessage() + ".",
                    e);
        }
    }

    /** Whether it is the JMSReplyTo of a received message. */
    public static boolean takesReplies(@Nullable Destination destination) {
        return destination instanceof ParleyQueue queue
                ? queue.takesReplies
                : destination instanceof ParleyTopic topic && topic.takesReplies;
    }

    /** Some providers' destinations are both. */
    public static boolean isTopic(@Nullable Destination destination) {
        return destination instanceof Topic && !(destination instanceof Queue);
    }

    private static void setHeaders(
            ParleyMessage message, Header header, Delivery delivery, @Nullable Temporaries temporaries) {
        EndpointView dialog = delivery.dialog();
        boolean typed = dialog != null || !delivery.type().equals(BuiltIns.DEFAULT);
        message.setJMSType(typed ? delivery.type() : header.type());
        message.setJMSMessageID(header.messageId());
        message.setJMSTimestamp(header.timestampMillis());
        message.setJMSDeliveryTime(header.deliveryTimeMillis());
        message.setJMSExpiration(header.expirationMillis());
        message.setJMSCorrelationID(header.correlationId());
        message.setJMSDestination(Temporaries.named(
                requireNonNullElse(header.destination(), delivery.queue()), header.toTopic(), temporaries));
        message.setJMSPriority(header.priority());
        message.setJMSDeliveryMode(header.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        message.setJMSRedelivered(delivery.deliveries() > 0);
        ParleyQueue implied = dialog == null ? null : ParleyQueue.ofDialog(dialog.handle());
        Destination replyTo = header.replyTo() == null
                ? implied
                : Temporaries.named(header.replyTo(), header.replyToTopic(), temporaries);
        if (replyTo instanceof ParleyQueue queue) {
            queue.takesReplies = true;
        } else if (replyTo instanceof ParleyTopic topic) {
            topic.takesReplies = true;
        }
        message.setJMSReplyTo(replyTo);
        message.impliedReplyTo = implied;
    }

    private static void addFacts(Map<String, @Nullable Object> properties, Delivery delivery, Content content) {
        properties.put(DELIVERY_COUNT, delivery.deliveries() + 1);
        Delivery.factsOf(delivery.group(), delivery.key(), delivery.dialog()).forEach((name, value) -> {
            if (!name.equals(Delivery.KEY) || properties.get(name) == null) {
                properties.put(name, value);
            }
        });
        if (delivery.deadLetterReason() != null) {
            properties.put(PREFIX + "DeadLetterReason", delivery.deadLetterReason());
        }
        if (delivery.dialog() != null) {
            properties.put(PREFIX + "Sequence", delivery.sequence());
        }
        ErrorBody error =
                delivery.type().equals(BuiltIns.ERROR) ? ErrorBody.parse(String.valueOf(content.text())) : null;
        if (error != null) {
            properties.put(ERROR_CODE, error.code());
            properties.put(ERROR_DESCRIPTION, error.description());
        }
    }

    /** For a message that did not come through JMS. */
    private static Header plainHeader(Content content, Delivery delivery) {
        BodyType type = content.format() != Content.Format.BYTES
                ? BodyType.TEXT
                : content.body().length > 0 ? BodyType.BYTES : BodyType.NONE;
        String id = "ID:" + delivery.group() + ":" + delivery.queuingOrder();
        long atMillis = delivery.enqueuedAtMillis();
        return new Header(
                type,
                true,
                id,
                atMillis,
                null,
                null,
                null,
                null,
                Message.DEFAULT_PRIORITY,
                true,
                List.of(),
                false,
                false,
                0,
                atMillis);
    }

    /** The properties to send. Those that the broker sets, and instructions to the broker, are left out. */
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
        return destination == null
                ? null
                : isTopic(destination)
                        ? ((Topic) destination).getTopicName()
                        : ParleyQueue.of(destination).getQueueName();
    }
}
