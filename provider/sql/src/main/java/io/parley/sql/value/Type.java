package io.parley.sql.value;

import io.parley.protocol.error.BrokerException;
import java.util.Locale;

/**
 * A type of T-SQL. Its values are Long, BigDecimal, Double, LocalDateTime, String, byte[], UUID or Boolean.
 *
 * @param length in characters or bytes, or a decimal's precision
 * @param exact whether its text compares with regard to case, as the names of services do
 */
public record Type(Family family, int length, int scale, boolean exact) {
    public static final int MAX = Integer.MAX_VALUE;
    public static final Type NULL = of(Family.NULL);
    public static final Type CONDITION = of(Family.CONDITION);
    public static final Type BIT = of(Family.BIT);
    public static final Type INT = of(Family.INT);
    public static final Type BIGINT = of(Family.BIGINT);
    public static final Type FLOAT = of(Family.FLOAT);
    public static final Type DATETIME = new Type(Family.DATETIME, MAX, 3, false);
    public static final Type DATETIME2 = new Type(Family.DATETIME2, MAX, 7, false);
    public static final Type VARCHAR = of(Family.VARCHAR);
    public static final Type NVARCHAR = of(Family.NVARCHAR);
    public static final Type EXACT = new Type(Family.NVARCHAR, MAX, 0, true);
    public static final Type VARBINARY = of(Family.VARBINARY);
    public static final Type GUID = of(Family.UNIQUEIDENTIFIER);
    public static final Type XML = of(Family.XML);

    /** In rising precedence. */
    public enum Family {
        NULL,
        BINARY,
        VARBINARY,
        CHAR,
        VARCHAR,
        NCHAR,
        NVARCHAR,
        UNIQUEIDENTIFIER,
        BIT,
        TINYINT,
        SMALLINT,
        INT,
        BIGINT,
        DECIMAL,
        FLOAT,
        TIME,
        DATE,
        DATETIME,
        DATETIME2,
        XML,
        CONDITION
    }

    public static Type of(Family family) {
        return new Type(family, MAX, 0, false);
    }

    public static Type decimal(int precision, int scale) {
        return new Type(Family.DECIMAL, Math.min(precision, 38), Math.min(scale, 38), false);
    }

    /**
     * @param length -1 if none is given
     * @param defaultLength 1 in a declaration, and 30 in a cast
     */
    public static Type named(String name, int length, int scale, int defaultLength) {
        String upper = name.toUpperCase(Locale.ROOT);
        return switch (upper) {
            case "BINARY", "VARBINARY", "CHAR", "VARCHAR", "NCHAR", "NVARCHAR" -> {
                if (length == 0 || (length > 8000 && (length != MAX || !upper.contains("VAR")))) {
                    throw new BrokerException(
                            SqlErrors.UNKNOWN_TYPE,
                            "The length of " + name + " must be 1 to 8000, or MAX if it varies.");
                }
                yield new Type(Family.valueOf(upper), length < 0 ? defaultLength : length, 0, false);
            }
            case "SYSNAME" -> new Type(Family.NVARCHAR, 128, 0, false);
            case "TEXT" -> VARCHAR;
            case "NTEXT", "SQL_VARIANT" -> NVARCHAR;
            case "IMAGE" -> VARBINARY;
            case "UNIQUEIDENTIFIER", "BIT", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DATE", "XML" ->
                of(Family.valueOf(upper));
            case "INTEGER" -> INT;
            case "REAL" -> FLOAT;
            case "DECIMAL", "NUMERIC", "DEC" -> decimal(length < 0 ? 18 : length, scale);
            case "MONEY", "SMALLMONEY" -> decimal(19, 4);
            case "DATETIME", "SMALLDATETIME" -> DATETIME;
            case "TIME", "DATETIME2" ->
                new Type(Family.valueOf(upper), MAX, length < 0 ? 7 : Math.min(length, 7), false);
            default ->
                throw new BrokerException(
                        SqlErrors.UNKNOWN_TYPE,
                        "Parley has no type " + name
                                + ". Use one of T-SQL's numbers, strings, dates, uniqueidentifier or xml.");
        };
    }

    /** The type in which two values meet. */
    public static Type common(Type a, Type b) {
        Type high = a.family.compareTo(b.family) >= 0 ? a : b;
        if (a.equals(b) || a.family == Family.NULL || b.family == Family.NULL) {
            return high;
        } else if (high.isText()) {
            return new Type(
                    a.isNational() || b.isNational() ? Family.NVARCHAR : Family.VARCHAR, MAX, 0, a.exact || b.exact);
        } else if (high.family == Family.DECIMAL) {
            return decimal(38, Math.max(a.scale, b.scale));
        }
        return high.isBinary() ? VARBINARY : high;
    }

    public boolean isText() {
        return isBetween(Family.CHAR, Family.NVARCHAR);
    }

    public boolean isNational() {
        return isBetween(Family.NCHAR, Family.NVARCHAR);
    }

    public boolean isBinary() {
        return isBetween(Family.BINARY, Family.VARBINARY);
    }

    public boolean isPadded() {
        return family == Family.CHAR || family == Family.NCHAR || family == Family.BINARY;
    }

    public boolean isInteger() {
        return isBetween(Family.BIT, Family.BIGINT);
    }

    public boolean isNumber() {
        return isBetween(Family.BIT, Family.FLOAT);
    }

    public boolean isTime() {
        return isBetween(Family.TIME, Family.DATETIME2);
    }

    /** Whether every value of the other type is, as it stands, one of this type. */
    public boolean includes(Type other) {
        if (isInteger() && other.isInteger()) {
            return family.compareTo(other.family) >= 0;
        }
        return equals(other)
                || (!isPadded()
                        && length >= other.length
                        && exact == other.exact
                        && ((isText() && other.isText()) || (isBinary() && other.isBinary())));
    }

    /** Text of any length, which is Unicode unless this is char or varchar. */
    public Type asText() {
        return isText()
                ? new Type(isNational() ? Family.NVARCHAR : Family.VARCHAR, MAX, 0, exact)
                : family == Family.XML ? NVARCHAR : VARCHAR;
    }

    private boolean isBetween(Family low, Family high) {
        return family.compareTo(low) >= 0 && family.compareTo(high) <= 0;
    }

    @Override
    public String toString() {
        return family.name().toLowerCase(Locale.ROOT);
    }
}
