package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Content;
import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.Codec;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A message's JMS headers and properties as they are stored. A stored format: see {@link Codec} for how it may grow. */
public record Header(
        BodyType bodyType,
        boolean hasBody,
        @Nullable String messageId,
        long timestampMillis,
        @Nullable String correlationId,
        @Nullable String destination,
        @Nullable String replyTo,
        @Nullable String type,
        int priority,
        boolean persistent,
        List<Property> properties,
        boolean toTopic,
        boolean replyToTopic,
        long expirationMillis,
        long deliveryTimeMillis) {
    private static final Codec<Header> CODEC = Codec.of(Header.class);
    private static final int VERSION = 1;

    /** Null for a message that did not come through JMS. */
    public static @Nullable Header of(Content content) {
        if (content.header().length == 0) {
            return null;
        }
        ByteReader in = new ByteReader(content.header());
        int version = in.readByte();
        if (version != VERSION) {
            throw new FormatException(
                    "a message's header has format " + version + "; it may come from a newer release of Parley");
        }
        return CODEC.read(in);
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter(256);
        out.writeByte(VERSION);
        CODEC.write(this, out);
        Limits.check(
                "The message's header, with its properties,",
                out.size(),
                Limits.HEADER_BYTES,
                "bytes",
                Errors.MESSAGE_TOO_LARGE);
        return out.toByteArray();
    }

    /** The kinds of JMS message. */
    public enum BodyType {
        NONE,
        TEXT,
        BYTES,
        MAP,
        STREAM,
        OBJECT
    }

    /** What a property, or an item of a map or stream, can be. */
    public enum ValueType {
        STRING(String.class, text -> text),
        BOOLEAN(Boolean.class, Boolean::valueOf),
        BYTE(Byte.class, Byte::valueOf),
        SHORT(Short.class, Short::valueOf),
        INT(Integer.class, Integer::valueOf),
        LONG(Long.class, Long::valueOf),
        FLOAT(Float.class, Float::valueOf),
        DOUBLE(Double.class, Double::valueOf),
        CHAR(Character.class, text -> text.charAt(0)),
        BYTES(byte[].class, text -> new byte[0]);

        private static final ValueType[] ALL = values();

        private final Class<?> type;

        @SuppressWarnings("ImmutableEnumChecker") // the parsers have no state
        private final Function<String, Object> parser;

        ValueType(Class<?> type, Function<String, Object> parser) {
            this.type = type;
            this.parser = parser;
        }

        static @Nullable ValueType of(@Nullable Object value) {
            for (ValueType each : ALL) {
                if (value == null || each.type.isInstance(value)) {
                    return each;
                }
            }
            return null;
        }
    }

    /** Java's text for a number reads back as the same number. */
    public record Property(
            String name, ValueType type, @Nullable String text, byte @Nullable [] bytes) {
        /** A property of a message, which has stricter rules than an item. */
        public static Property checked(String name, @Nullable Object value) throws JMSException {
            PropertyValues.check(name, value);
            return of(name, value);
        }

        public static Property of(String name, @Nullable Object value) throws JMSException {
            ValueType type = requireNonNull(ValueType.of(PropertyValues.checkedItem(value)));
            return value instanceof byte[] bytes
                    ? new Property(name, type, null, bytes)
                    : new Property(name, type, PropertyValues.toText(value), null);
        }

        public @Nullable Object value() {
            try {
                return text == null ? bytes : type.parser.apply(text);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new FormatException("the value of '" + name + "' is not of its type");
            }
        }
    }
}
