package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The specification's rules for the names, types and conversions of properties, and of the items of maps and streams. */
final class PropertyValues {
    private static final Set<String> RESERVED =
            Set.of("NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE");

    private PropertyValues() {}

    static void check(@Nullable String name, @Nullable Object value) throws JMSException {
        if (name == null || name.isEmpty()) {
            throw new IllegalArgumentException("A property needs a name.");
        }
        if (!Character.isJavaIdentifierStart(name.codePointAt(0))
                || !hasOnlyIdentifierParts(name)
                || (name.length() <= 7 && RESERVED.contains(name.toUpperCase(Locale.ROOT)))) {
            throw new MessageFormatException("The property name '" + name
                    + "' must be a Java identifier, and no word of the selector language.");
        }
        if (Header.ValueType.of(value) == null || value instanceof Character || value instanceof byte[]) {
            throw new MessageFormatException(
                    "Property '" + name + "' must be a string, a boolean or a primitive number, not "
                            + requireNonNull(value).getClass() + ".");
        }
    }

    static boolean toBoolean(String name, @Nullable Object value) throws JMSException {
        return value instanceof Boolean flag ? flag : Boolean.parseBoolean(text(name, value, "boolean"));
    }

    static byte toByte(String name, @Nullable Object value) throws JMSException {
        return value instanceof Byte number ? number : Byte.parseByte(text(name, value, "byte"));
    }

    static short toShort(String name, @Nullable Object value) throws JMSException {
        return value instanceof Byte || value instanceof Short
                ? ((Number) value).shortValue()
                : Short.parseShort(text(name, value, "short"));
    }

    static int toInt(String name, @Nullable Object value) throws JMSException {
        return isWhole(value) && !(value instanceof Long)
                ? ((Number) requireNonNull(value)).intValue()
                : Integer.parseInt(text(name, value, "int"));
    }

    static long toLong(String name, @Nullable Object value) throws JMSException {
        return isWhole(value)
                ? ((Number) requireNonNull(value)).longValue()
                : Long.parseLong(text(name, value, "long"));
    }

    static float toFloat(String name, @Nullable Object value) throws JMSException {
        return value instanceof Float number
                ? number
                : Float.parseFloat(requireNonNull(text(name, value, "float"), name));
    }

    static double toDouble(String name, @Nullable Object value) throws JMSException {
        return value instanceof Float || value instanceof Double
                ? ((Number) value).doubleValue()
                : Double.parseDouble(requireNonNull(text(name, value, "double"), name));
    }

    static char toChar(String name, @Nullable Object value) throws JMSException {
        if (requireNonNull(value, name) instanceof Character letter) {
            return letter;
        }
        throw mismatch(name, value, "char");
    }

    static byte @Nullable [] toBytes(String name, @Nullable Object value) throws JMSException {
        if (value == null || value instanceof byte[]) {
            return (byte[]) value;
        }
        throw mismatch(name, value, "byte[]");
    }

    static @Nullable String toString(String name, @Nullable Object value) throws JMSException {
        if (value instanceof byte[]) {
            throw mismatch(name, value, "String");
        }
        return toText(value);
    }

    /** What a map or stream keeps of a value. */
    static @Nullable Object checkedItem(@Nullable Object value) throws JMSException {
        if (value != null && Header.ValueType.of(value) == null) {
            throw new MessageFormatException("A message cannot hold a "
                    + value.getClass().getName() + ". Use a primitive, a string or a byte array.");
        }
        return copy(value);
    }

    static @Nullable Object copy(@Nullable Object value) {
        return value instanceof byte[] bytes ? bytes.clone() : value;
    }

    static byte[] slice(byte[] bytes, int offset, int length) {
        return Arrays.copyOfRange(bytes, Objects.checkFromIndexSize(offset, length, bytes.length), offset + length);
    }

    static @Nullable String toText(@Nullable Object value) {
        return value == null ? null : value.toString();
    }

    private static boolean isWhole(@Nullable Object value) {
        return value instanceof Byte || value instanceof Short || value instanceof Integer || value instanceof Long;
    }

    private static @Nullable String text(String name, @Nullable Object value, String wanted) throws JMSException {
        if (value == null || value instanceof String) {
            return (String) value;
        }
        throw mismatch(name, value, wanted);
    }

    private static JMSException mismatch(String name, Object value, String wanted) {
        return new MessageFormatException("The value of '" + name + "' is a "
                + value.getClass().getSimpleName() + ", and cannot be read as " + wanted + ".");
    }

    private static boolean hasOnlyIdentifierParts(String name) {
        int at = 0;
        while (at < name.length() && Character.isJavaIdentifierPart(name.codePointAt(at))) {
            at = name.offsetByCodePoints(at, 1);
        }
        return at == name.length();
    }
}
