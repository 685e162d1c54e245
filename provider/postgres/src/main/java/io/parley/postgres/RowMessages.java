package io.parley.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.message.Messages;
import io.parley.jms.message.ParleyBytesMessage;
import io.parley.jms.message.ParleyTextMessage;
import io.parley.jms.message.Spool;
import io.parley.protocol.Delivery;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns rows of the outbox into messages, and messages into the fields of {@code parley.message}. */
final class RowMessages {
    /** The arguments that {@link #fieldsOf} gives. */
    static final String ROW =
            "ROW(?::text, ?::bytea, ?::text, ?::text, ?::text::uuid, ?::text::jsonb, ?::integer, ?::text, ?::text, ?::text, ?::text)::parley.message";

    private static final String TOPIC = "topic:";
    private static final Gson JSON = new GsonBuilder().serializeNulls().create();

    private RowMessages() {}

    static Destination destinationOf(String name) {
        return name.startsWith(TOPIC) ? ParleyTopic.named(name.substring(TOPIC.length())) : ParleyQueue.named(name);
    }

    /** The message without the properties that it cannot have. What is wrong with those is added to the faults. */
    static Message messageOf(OutboxRow row, String idPrefix, List<String> faults) throws JMSException {
        byte[] bytes = row.bytes();
        Message message = bytes == null
                ? new ParleyTextMessage(null, row.body())
                : new ParleyBytesMessage(null, new Spool(bytes));
        message.setJMSMessageID(idPrefix + row.xid() + ":" + row.id());
        message.setJMSTimestamp(row.sentMillis());
        message.setJMSDeliveryTime(row.sentMillis());
        message.setJMSDeliveryMode(DeliveryMode.PERSISTENT);
        message.setJMSPriority(Message.DEFAULT_PRIORITY);
        message.setJMSType(row.type());
        message.setJMSDestination(
                row.destination().startsWith(TOPIC)
                        ? new ParleyTopic(row.destination().substring(TOPIC.length()))
                        : new ParleyQueue(row.destination()));
        if (row.properties() != null && JsonParser.parseString(row.properties()) instanceof JsonObject properties) {
            for (Map.Entry<String, JsonElement> each : properties.entrySet()) {
                try {
                    set(message, each.getKey(), valueOf(each.getValue()));
                } catch (JMSException | IllegalArgumentException | BrokerException e) {
                    faults.add(e.getMessage() + " It had the value " + each.getValue() + ".");
                }
            }
        }
        if (row.key() != null) {
            message.setStringProperty(Delivery.KEY, row.key());
        }
        return message;
    }

    /** At least as much as a row's stored header takes, beside its properties' text. */
    static long headerBytes(OutboxRow row) {
        return 200
                + 3L * (row.destination() + row.key() + row.type()).length()
                + 2L * String.valueOf(row.properties()).length();
    }

    static byte[] encode(Message message) throws JMSException {
        Messages.Encoded encoded = Messages.encode(message);
        if (encoded.rest() == null) {
            return encoded.start();
        }
        ByteBuffer whole = ByteBuffer.allocate((int) encoded.lengthBytes());
        encoded.pieces().forEachRemaining(whole::put);
        return whole.array();
    }

    /** Where replies to a message go, as {@code parley.send} would name it. */
    static @Nullable String replyTo(Message message) throws JMSException {
        Destination to = message.getJMSReplyTo();
        return to == null
                ? null
                : to instanceof ParleyTopic topic
                        ? TOPIC + topic.getTopicName()
                        : ParleyQueue.of(to).getQueueName();
    }

    static @Nullable Object[] fieldsOf(Message message, String queue) throws JMSException {
        String text = null;
        byte[] bytes = null;
        if (message instanceof TextMessage given) {
            text = given.getText();
        } else if (message instanceof BytesMessage) {
            bytes = requireNonNullElse(message.getBody(byte[].class), new byte[0]);
        } else if (message instanceof MapMessage map) {
            JsonObject items = new JsonObject();
            for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
                String name = (String) names.nextElement();
                items.add(name, jsonOf(map.getObject(name)));
            }
            text = JSON.toJson(items);
        } else if (message instanceof ObjectMessage || message instanceof StreamMessage) {
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "A routine cannot read an object or stream message. Send text, bytes or a map, and set this one aside.");
        }
        JsonObject properties = new JsonObject();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            // The broker's own are fields, and would be stale if the routine sent them on.
            if (!name.startsWith("JMS_Parley") && !name.startsWith("JMSX")) {
                properties.add(name, jsonOf(message.getObjectProperty(name)));
            }
        }
        return new @Nullable Object[] {
            text,
            text == null ? bytes : text.getBytes(UTF_8),
            message.getStringProperty(Delivery.KEY),
            message.getJMSType(),
            message.getStringProperty(Delivery.DIALOG),
            JSON.toJson(properties),
            message.getIntProperty("JMSXDeliveryCount"),
            message.getJMSMessageID(),
            message.getJMSCorrelationID(),
            replyTo(message),
            queue
        };
    }

    private static void set(Message message, String name, @Nullable Object value) throws JMSException {
        switch (name) {
            case "JMSCorrelationID" -> message.setJMSCorrelationID(value == null ? null : value.toString());
            case "JMSReplyTo" -> message.setJMSReplyTo(value == null ? null : destinationOf(value.toString()));
            default -> {
                if (name.startsWith("JMS")) {
                    throw new IllegalArgumentException(
                            "Property '" + name
                                    + "' cannot be set here: of the names that begin with JMS, only JMSCorrelationID and JMSReplyTo can.");
                }
                message.setObjectProperty(name, value);
            }
        }
    }

    private static @Nullable Object valueOf(JsonElement element) {
        if (!(element instanceof JsonPrimitive value)) {
            return element.isJsonNull() ? null : element.toString();
        }
        if (!value.isNumber()) {
            return value.isBoolean() ? (Object) value.getAsBoolean() : value.getAsString();
        }
        BigDecimal number = new BigDecimal(value.getAsString());
        if (number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE) {
            return number.toBigInteger().bitLength() < Integer.SIZE
                    ? (Object) number.intValue()
                    : (Object) number.longValue();
        }
        // A number that a double would round stays exact, as text.
        double near = number.doubleValue();
        return Double.isFinite(near) && BigDecimal.valueOf(near).compareTo(number) == 0
                ? (Object) near
                : value.getAsString();
    }

    private static JsonElement jsonOf(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return new JsonPrimitive("\\x" + HexFormat.of().formatHex(bytes));
        }
        return value instanceof Number number && !Double.isFinite(number.doubleValue())
                ? new JsonPrimitive(value.toString())
                : JSON.toJsonTree(value);
    }
}
