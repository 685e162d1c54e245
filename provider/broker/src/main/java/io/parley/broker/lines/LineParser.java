package io.parley.broker.lines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.parley.jms.message.Header;
import io.parley.jms.message.MessageBodies;
import io.parley.jms.message.Messages;
import io.parley.jms.message.Spool;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.codec.Text;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.JMSException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a message of a line's fields. */
final class LineParser {
    private static final List<String> BODIES = List.of("text", "bytes", "map", "stream", "object", "stored");
    private static final List<String> FIELDS = Stream.concat(
                    BODIES.stream(),
                    Stream.of(
                            "message",
                            "arrived",
                            "key",
                            "type",
                            "due",
                            "expires",
                            "dialog",
                            "deadLetter",
                            "headers",
                            "properties",
                            "encoding"))
            .toList();
    private static final List<String> HEADERS = List.of(
            "JMSMessageID",
            "JMSCorrelationID",
            "JMSType",
            "JMSDestination",
            "JMSReplyTo",
            "JMSPriority",
            "JMSDeliveryMode",
            "JMSTimestamp",
            "JMSDeliveryTime",
            "JMSExpiration");
    private static final int MAX_PRIORITY = 9;

    private final JsonObject line;
    private final JsonObject headers;
    private final JsonObject properties;

    LineParser(JsonObject line) {
        if (line.has("cut")) {
            throw new BadLine(
                    "Its body is not whole: it is a preview, or the message went while it was exported. Remove the line.",
                    null);
        }
        this.line = known(line, FIELDS, "field");
        this.headers = known(objectOf(line, "headers"), HEADERS, "header");
        this.properties = objectOf(line, "properties");
    }

    /** @param stored the pieces of a body that is written as it is stored */
    Line parse(@Nullable Spool stored) {
        List<String> bodies = BODIES.stream().filter(line::has).toList();
        if (bodies.size() > 1) {
            throw new BadLine("It has both '" + bodies.get(0) + "' and '" + bodies.get(1) + "'. Give one body.", null);
        }
        String field = bodies.isEmpty() ? "none" : bodies.get(0);
        JsonObject form = field.equals("stored") ? objectOf(line, "stored") : line;
        Header.BodyType kind =
                constant(Header.BodyType.class, field.equals("stored") ? textOf(form, "kind") : field, "kind");
        boolean hasBody = !bodies.isEmpty() && !line.get(field).isJsonNull();
        Content.Format format = form.has("encoding")
                ? constant(Content.Format.class, textOf(form, "encoding"), "encoding")
                : kind == Header.BodyType.TEXT && hasBody ? Content.Format.UTF_8 : Content.Format.BYTES;
        if ((format != Content.Format.BYTES) != (kind == Header.BodyType.TEXT && hasBody)) {
            throw new BadLine("Only a text has an 'encoding', and that is not BYTES. Remove it.", null);
        }
        String key = textOf(line, "key") != null ? textOf(line, "key") : textOf(properties, Delivery.KEY);
        Limits.check("The key", key == null ? 0 : key.length(), Limits.KEY_CHARS, "characters", Errors.LIMIT);
        String type = textOf(line, "type") != null ? textOf(line, "type") : textOf(headers, "JMSType");
        long priority = numberOf(headers, "JMSPriority", jakarta.jms.Message.DEFAULT_PRIORITY);
        if (priority < 0 || priority > MAX_PRIORITY) {
            throw new BadLine("JMSPriority must be 0 to 9, not " + priority + ".", null);
        }
        // What a script sent has no header, and needs none unless it has a type.
        boolean bare = !line.has("headers")
                && !line.has("properties")
                && type == null
                && line.has("message")
                && (kind == Header.BodyType.NONE
                        || (hasBody && (kind == Header.BodyType.TEXT || kind == Header.BodyType.BYTES)));
        byte[] head = bare
                ? new byte[0]
                : header(kind, hasBody, key, type, (int) priority).encode();
        byte[] start = new Content(format, head, stored != null || !hasBody ? new byte[0] : body(kind, format, field))
                .encode();
        long length = start.length + (stored == null ? 0 : stored.length());
        Limits.check("The message", length, Limits.MESSAGE_BYTES, "bytes", Errors.MESSAGE_TOO_LARGE);
        return new Line(
                key,
                requireNonNullElse(type, BuiltIns.DEFAULT),
                (int) priority,
                terms(),
                timeOf("due"),
                timeOf("expires"),
                new Messages.Encoded(start, stored, length));
    }

    /** Null if the encoding lacks one of its characters. */
    static byte @Nullable [] encode(String text, Content.Format format) {
        return switch (format) {
            case UTF_16 -> Content.ofUtf16(new byte[0], text).body();
            case UTF_16LE -> Text.toUtf16(text);
            case WINDOWS_1252 -> Text.toAnsi(text);
            default -> Text.isWellFormed(text) ? text.getBytes(UTF_8) : null;
        };
    }

    static byte[] base64(String field, String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new BadLine("'" + field + "' is not Base64: " + e.getMessage() + ".", e);
        }
    }

    private byte[] body(Header.BodyType kind, Content.Format format, String field) {
        if (kind == Header.BodyType.TEXT) {
            byte[] bytes = encode(requireNonNull(textOf(line, field)), format);
            if (bytes == null) {
                throw new BadLine(
                        "Its text has a character that " + format + " lacks. Give \"encoding\": \"UTF_16\".", null);
            }
            return bytes;
        } else if (kind == Header.BodyType.MAP) {
            return MessageBodies.bodyOf(objectOf(line, field).entrySet().stream()
                    .map(each -> item(each.getKey(), each.getValue(), false))
                    .toList());
        } else if (kind == Header.BodyType.STREAM) {
            if (!(line.get(field) instanceof JsonArray items)) {
                throw new BadLine("'stream' must be an array.", null);
            }
            return MessageBodies.bodyOf(
                    items.asList().stream().map(each -> item("", each, false)).toList());
        }
        return base64(field, requireNonNull(textOf(line, field)));
    }

    private Header header(
            Header.BodyType kind, boolean hasBody, @Nullable String key, @Nullable String type, int priority) {
        if (key != null && !properties.has(Delivery.KEY)) {
            properties.addProperty(Delivery.KEY, key);
        }
        String mode = requireNonNullElse(textOf(headers, "JMSDeliveryMode"), "PERSISTENT");
        if (!mode.matches("(NON_)?PERSISTENT")) {
            throw new BadLine("JMSDeliveryMode must be PERSISTENT or NON_PERSISTENT.", null);
        }
        JsonObject to = known(objectOf(headers, "JMSDestination"), List.of("queue", "topic"), "kind of destination");
        JsonObject replyTo = known(objectOf(headers, "JMSReplyTo"), List.of("queue", "topic"), "kind of destination");
        boolean fresh = !headers.has("JMSTimestamp");
        long nowMillis = System.currentTimeMillis();
        return new Header(
                kind,
                hasBody,
                fresh && !headers.has("JMSMessageID") ? "ID:" + UUID.randomUUID() : textOf(headers, "JMSMessageID"),
                numberOf(headers, "JMSTimestamp", nowMillis),
                textOf(headers, "JMSCorrelationID"),
                textOf(to, to.has("topic") ? "topic" : "queue"),
                textOf(replyTo, replyTo.has("topic") ? "topic" : "queue"),
                type,
                priority,
                mode.equals("PERSISTENT"),
                properties.entrySet().stream()
                        .map(each -> item(each.getKey(), each.getValue(), true))
                        .toList(),
                to.has("topic"),
                replyTo.has("topic"),
                numberOf(headers, "JMSExpiration", timeOf("expires")),
                numberOf(headers, "JMSDeliveryTime", Math.max(nowMillis, timeOf("due"))));
    }

    private static Header.Property item(String name, JsonElement value, boolean property) {
        if (property && name.startsWith("JMS_Parley")) {
            throw new BadLine("Only the broker sets the property " + name + ". Remove it.", null);
        }
        try {
            return property
                    ? Header.Property.checked(name, TypedValues.read(name, value))
                    : Header.Property.of(name, TypedValues.read(name, value));
        } catch (JMSException | IllegalArgumentException e) {
            throw new BadLine(String.valueOf(e.getMessage()), e);
        }
    }

    private @Nullable DialogSpec terms() {
        JsonObject dialog =
                known(objectOf(line, "dialog"), List.of("handle", "from", "to", "contract"), "field of a dialog");
        return dialog.isEmpty()
                ? null
                : new DialogSpec(
                        requireNonNullElse(textOf(dialog, "from"), BuiltIns.CLIENT_SERVICE),
                        requireNonNullElse(textOf(dialog, "to"), ""),
                        null,
                        requireNonNullElse(textOf(dialog, "contract"), BuiltIns.DEFAULT),
                        DialogSpec.DEFAULT_LIFETIME_SECONDS,
                        false);
    }

    private long timeOf(String field) {
        String text = textOf(line, field);
        try {
            return text == null ? 0 : OffsetDateTime.parse(text).toInstant().toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new BadLine("'" + field + "' must be a time with its zone, as in 2030-01-31T12:00:00Z.", e);
        }
    }

    private static JsonObject known(JsonObject object, List<String> names, String what) {
        for (String name : object.keySet()) {
            if (!names.contains(name)) {
                String hint = NearMiss.hint(name, names);
                throw new BadLine(
                        "There is no " + what + " '" + name + "'."
                                + (hint.isEmpty() ? " There are " + String.join(", ", names) + "." : hint),
                        null);
            }
        }
        return object;
    }

    private static JsonObject objectOf(JsonObject parent, String field) {
        JsonElement value = parent.get(field);
        if (value != null && !value.isJsonNull() && !value.isJsonObject()) {
            throw new BadLine("'" + field + "' must be an object.", null);
        }
        return value instanceof JsonObject object ? object : new JsonObject();
    }

    private static @Nullable String textOf(JsonObject parent, String field) {
        JsonElement value = parent.get(field);
        if (value == null || value.isJsonNull()) {
            return null;
        } else if (value instanceof JsonPrimitive text) {
            return text.getAsString();
        } else if (field.equals(Delivery.KEY)) {
            return String.valueOf(TypedValues.read(field, value));
        }
        throw new BadLine("'" + field + "' must be text. Put it in quotes.", null);
    }

    private static long numberOf(JsonObject parent, String field, long otherwise) {
        String text = textOf(parent, field);
        try {
            return text == null ? otherwise : Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new BadLine(field + " must be a whole number.", e);
        }
    }

    private static <E extends Enum<E>> E constant(Class<E> type, @Nullable String name, String field) {
        return Stream.of(type.getEnumConstants())
                .filter(each ->
                        each.name().equalsIgnoreCase(String.valueOf(name).replace('-', '_')))
                .findFirst()
                .orElseThrow(() -> new BadLine(
                        "'" + field + "' must be one of " + Arrays.toString(type.getEnumConstants()) + ".", null));
    }
}
