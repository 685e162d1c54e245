package io.parley.sql.value;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What values of every type do. */
public final class Values {
    private Values() {}

    /** Of two values of one type. Trailing blanks do not count. */
    @SuppressWarnings("unchecked") // every other class of value compares with itself
    public static int compare(Object a, Object b, Type type) {
        if (a instanceof String text) {
            return type.exact()
                    ? trimmed(text).compareTo(trimmed((String) b))
                    : trimmed(text).compareToIgnoreCase(trimmed((String) b));
        }
        return a instanceof byte[] bytes
                ? Arrays.compareUnsigned(bytes, (byte[]) b)
                : ((Comparable<Object>) a).compareTo(b);
    }

    /** Equal for values that compare as equal. */
    public static Object key(@Nullable Object value, Type type) {
        if (value instanceof String text) {
            return type.exact() ? trimmed(text) : folded(trimmed(text));
        }
        return value instanceof byte[] bytes
                ? ByteBuffer.wrap(bytes)
                : value instanceof BigDecimal number
                        ? number.stripTrailingZeros()
                        : requireNonNullElse(value, Type.NULL);
    }

    /** Without case, and with every character in its place. */
    public static String folded(String text) {
        char[] units = text.toCharArray();
        for (int i = 0; i < units.length; i++) {
            units[i] = Character.toLowerCase(Character.toUpperCase(units[i]));
        }
        return new String(units);
    }

    public static String trimmed(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    public static byte[] concat(byte[] a, byte[] b) {
        byte[] both = Arrays.copyOf(a, a.length + b.length);
        System.arraycopy(b, 0, both, a.length, b.length);
        return both;
    }

    /** About the heap that it takes. */
    public static long weight(@Nullable Object value) {
        return 48
                + (value instanceof String text
                        ? 2L * text.length()
                        : value instanceof byte[] bytes ? bytes.length : 0);
    }

    public static void requireSize(long size) {
        Limits.check("The value", size, Limits.VALUE_SIZE, "bytes or characters", Errors.LIMIT);
    }
}
