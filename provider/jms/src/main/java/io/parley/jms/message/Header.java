package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.codec.Codec;
import io.parley.protocol.codec.FormatException;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A message's JMS headers and properties as they are stored. A stored format: see {@link Codec} for how it may grow. */
record Header(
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
    static final Codec<Header> CODEC = Codec.of(Header.class);

    enum BodyType {
        NONE,
        TEXT,
        BYTES,
        MAP,
        STREAM,
        OBJECT
    }

    enum ValueType {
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
    record Property(String name, ValueType type, @Nullable String text, byte @Nullable [] bytes) {
        static Property of(String name, @Nullable Object value) throws JMSException {
            ValueType type = requireNonNull(ValueType.of(PropertyValues.checkedItem(value)));
            return value instanceof byte[] bytes
                    ? new Property(name, type, null, bytes)
                    : new Property(name, type, PropertyValues.toText(value), null);
        }

        @Nullable
        Object value() {
            try {
                return text == null ? bytes : type.parser.apply(text);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new FormatException("the value of '" + name + "' is not of its type");
            }
        }
    }
}
