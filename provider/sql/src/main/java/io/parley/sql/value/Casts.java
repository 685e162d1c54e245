package io.parley.sql.value;

import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.Type.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CAST and CONVERT, with SQL Server's bytes. */
public final class Casts {
    public static final int NO_STYLE = -1;

    private static final Pattern GUID = Pattern.compile("(?is)\\{?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}).*");
    private static final Pattern DECIMAL =
            Pattern.compile("[+-]?(?:\\d{1,80}\\.?\\d{0,80}|\\.\\d{1,80})(?:[eE][+-]?\\d{1,3})?");

    /** A GUID's first three parts are little-endian. */
    private static final int[] GUID_ORDER = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

    private static final long DAY_MILLIS = 86_400_000;

    private Casts() {}

    public static @Nullable Object cast(@Nullable Object value, Type from, Type to) {
        return value == null || to.includes(from) ? value : convert(value, from, to, NO_STYLE);
    }

    public static Object convert(Object value, Type from, Type to, int style) {
        if (to.isText()) {
            return fit(text(value, from, to, style), from, to);
        } else if (to.isBinary()) {
            return fit(bytes(value, from, style), from, to);
        } else if (to.isNumber()) {
            return number(value, from, to);
        } else if (to.isTime() && (from.isTime() || from.isText() || from.isNumber())) {
            return Dates.fit(
                    value instanceof String text
                            ? Dates.parse(text, style)
                            : value instanceof Number days
                                    ? Dates.add(Dates.ZERO, "ms", Math.round(days.doubleValue() * DAY_MILLIS))
                                    : (LocalDateTime) value,
                    to);
        } else if (to.family() == Family.UNIQUEIDENTIFIER) {
            return guid(value, from);
        } else if (to.family() == Family.XML && (value instanceof String || value instanceof byte[])) {
            return from.family() == Family.XML ? value : XmlValues.normal(value);
        }
        throw impossible(from, to);
    }

    /** As a client sees it. */
    public static String show(Object value, Type type) {
        return value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toString()
                : text(value, type, Type.NVARCHAR, value instanceof byte[] ? 1 : type.isTime() ? 121 : NO_STYLE);
    }

    private static String text(Object value, Type from, Type to, int style) {
        if (value instanceof byte[] bytes) {
            return style == 1 || style == 2
                    ? (style == 1 ? "0x" : "") + HexFormat.of().withUpperCase().formatHex(bytes)
                    : BodyValues.text(bytes, to.isNational());
        } else if (value instanceof LocalDateTime time) {
            return Dates.format(time, from, style);
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Double number) {
            return BigDecimal.valueOf(number)
                    .round(new MathContext(6))
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value instanceof UUID id ? id.toString().toUpperCase(Locale.ROOT) : value.toString();
    }

    private static String fit(String text, Type from, Type to) {
        Values.requireSize(text.length());
        if (text.length() <= to.length()) {
            return to.isPadded() ? text + " ".repeat(to.length() - text.length()) : text;
        } else if (from.isText() || from.isBinary() || from.isTime()) {
            return text.substring(0, to.length());
        } else if (from.isInteger() && !to.isNational()) {
            return "*";
        }
        throw new BrokerException(
                SqlErrors.OVERFLOW,
                "A " + from + " of " + text.length() + " characters does not fit " + to + "(" + to.length()
                        + "). Use a longer type.");
    }

    private static byte[] bytes(Object value, Type from, int style) {
        if (value instanceof byte[] bytes) {
            return bytes;
        } else if (value instanceof String text && (style == 1 || style == 2)) {
            try {
                return HexFormat.of().parseHex(style == 1 ? text.replaceFirst("^0[xX]", "") : text);
            } catch (IllegalArgumentException e) {
                throw unreadable(SqlErrors.BAD_NUMBER, text, Type.VARBINARY);
            }
        } else if (value instanceof String text) {
            return BodyValues.bytes(BodyValues.content(text, from));
        } else if (value instanceof UUID id) {
            return reorder(ByteBuffer.allocate(16)
                    .putLong(id.getMostSignificantBits())
                    .putLong(id.getLeastSignificantBits())
                    .array());
        } else if (value instanceof Long number) {
            return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(number).array(), 8 - widthOf(from), 8);
        }
        throw impossible(from, Type.VARBINARY);
    }

    /** A number is cut and padded on the left, and all else on the right. */
    private static byte[] fit(byte[] bytes, Type from, Type to) {
        Values.requireSize(bytes.length);
        int length = to.isPadded() ? to.length() : Math.min(bytes.length, to.length());
        if (!from.isInteger()) {
            return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
        }
        byte[] fitted = new byte[length];
        int kept = Math.min(length, bytes.length);
        System.arraycopy(bytes, bytes.length - kept, fitted, length - kept, kept);
        return fitted;
    }

    public static int widthOf(Type integer) {
        return switch (integer.family()) {
            case BIT, TINYINT -> 1;
            case SMALLINT -> 2;
            case INT -> 4;
            default -> 8;
        };
    }

    private static Object number(Object value, Type from, Type to) {
        if (value instanceof Long whole && to.isInteger()) {
            return requireRange(whole, to);
        }
        BigDecimal number = decimalOf(value, from, to);
        if (to.family() == Family.FLOAT) {
            return requireFinite(number.doubleValue());
        } else if (to.family() == Family.BIT) {
            return number.signum() == 0 ? 0L : 1L;
        }
        BigDecimal rounded = number.setScale(
                to.scale(), to.isInteger() && !from.isTime() ? RoundingMode.DOWN : RoundingMode.HALF_UP);
        if (to.isInteger()
                ? rounded.toBigInteger().bitLength() > 63
                : rounded.signum() != 0 && rounded.precision() > to.length()) {
            throw overflow(to);
        }
        return to.isInteger() ? (Object) requireRange(rounded.longValue(), to) : rounded;
    }

    private static BigDecimal decimalOf(Object value, Type from, Type to) {
        if (value instanceof String given && from.isText()) {
            String text = given.strip();
            if (to.family() == Family.BIT && text.matches("(?i)true|false")) {
                return text.length() == 4 ? BigDecimal.ONE : BigDecimal.ZERO;
            } else if (text.isEmpty() && to.family() != Family.DECIMAL) {
                return BigDecimal.ZERO;
            } else if (!DECIMAL.matcher(text).matches() || (to.isInteger() && !text.matches("[+-]?\\d+"))) {
                throw unreadable(SqlErrors.BAD_NUMBER, given, to);
            }
            return new BigDecimal(text);
        } else if (value instanceof byte[] bytes && to.isInteger()) {
            byte[] last = fit(bytes, Type.BIGINT, new Type(Family.BINARY, widthOf(to), 0, false));
            return new BigDecimal(last.length == 1 ? new BigInteger(1, last) : new BigInteger(last));
        } else if (value instanceof LocalDateTime time && from.family() == Family.DATETIME) {
            return BigDecimal.valueOf((double) ChronoUnit.MILLIS.between(Dates.ZERO, time) / DAY_MILLIS);
        } else if (value instanceof Number number) {
            return new BigDecimal(number.toString());
        }
        throw impossible(from, to);
    }

    public static long requireRange(long number, Type type) {
        long half = 1L << (8 * widthOf(type) - 1);
        if (type.family() == Family.BIT) {
            return number == 0 ? 0 : 1;
        } else if (type.family() == Family.TINYINT
                ? number < 0 || number > 255
                : half > 0 && (number < -half || number >= half)) {
            throw overflow(type);
        }
        return number;
    }

    public static double requireFinite(double number) {
        if (!Double.isFinite(number)) {
            throw overflow(Type.FLOAT);
        }
        return number;
    }

    public static BrokerException overflow(Type type) {
        return new BrokerException(SqlErrors.OVERFLOW, "The result is too large for " + type + ". Use a wider type.");
    }

    private static UUID guid(Object value, Type from) {
        if (value instanceof byte[] bytes) {
            ByteBuffer ordered = ByteBuffer.wrap(reorder(Arrays.copyOf(bytes, 16)));
            return new UUID(ordered.getLong(), ordered.getLong());
        } else if (from.isText()) {
            Matcher parts = GUID.matcher((String) value);
            if (!parts.matches()) {
                throw unreadable(SqlErrors.BAD_GUID, (String) value, Type.GUID);
            }
            return UUID.fromString(parts.group(1));
        } else if (value instanceof UUID id) {
            return id;
        }
        throw impossible(from, Type.GUID);
    }

    private static byte[] reorder(byte[] guid) {
        byte[] other = new byte[16];
        for (int i = 0; i < 16; i++) {
            other[i] = guid[GUID_ORDER[i]];
        }
        return other;
    }

    static BrokerException unreadable(int number, String text, Type to) {
        return new BrokerException(
                number,
                "'" + text.substring(0, Math.min(text.length(), 100)) + "' cannot be converted to " + to
                        + ". Correct it, or use TRY_CAST.");
    }

    private static BrokerException impossible(Type from, Type to) {
        return new BrokerException(
                SqlErrors.NO_CONVERSION,
                "There is no conversion from " + from + " to " + to + ". Convert through text.");
    }
}
