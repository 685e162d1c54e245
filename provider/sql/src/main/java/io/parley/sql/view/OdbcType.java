package io.parley.sql.view;

import io.parley.sql.value.Type;
import io.parley.sql.value.Type.Family;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A type as SQL Server describes it to drivers.
 *
 * @param code ODBC 3's
 * @param widest the type with its largest sizes
 * @param userType its number in the old {@code systypes}
 * @param storage its number for extended procedures
 */
record OdbcType(String name, int code, Type widest, int userType, int storage) {
    private static final int DATE = 91;
    private static final int TIMESTAMP = 93;
    private static final int ANY_TIME = 9;

    /** In the order of their codes. Drivers take the first with a code for its limits. */
    static final List<OdbcType> ALL = List.of(
            of("datetimeoffset", -155, 0, 0),
            of("time", -154, 0, 0),
            of("xml", -152, 0, 0),
            of("uniqueidentifier", -11, 0, 37),
            of("ntext", -10, 0, 35),
            of("nvarchar", -9, 0, 39, 4000),
            of("sysname", -9, 18, 39),
            of("nchar", -8, 0, 39, 4000),
            of("bit", -7, 16, 50),
            of("tinyint", -6, 5, 38),
            of("bigint", -5, 0, 108),
            of("image", -4, 20, 34),
            of("varbinary", -3, 4, 37, 8000),
            of("binary", -2, 3, 37, 8000),
            of("text", -1, 19, 35),
            of("char", 1, 1, 39, 8000),
            of("numeric", 2, 10, 108, 38, 38),
            of("decimal", 3, 24, 106, 38, 38),
            of("money", 3, 11, 110),
            of("smallmoney", 3, 21, 110),
            of("int", 4, 7, 38),
            of("smallint", 5, 6, 38),
            of("float", 6, 8, 109),
            of("real", 7, 23, 109),
            of("varchar", 12, 2, 39, 8000),
            of("date", DATE, 0, 0),
            of("datetime2", TIMESTAMP, 0, 0),
            of("datetime", TIMESTAMP, 12, 111),
            of("smalldatetime", TIMESTAMP, 22, 111));

    private static OdbcType of(String name, int code, int userType, int storage, Integer... sizes) {
        return new OdbcType(name, code, Type.named(name, List.of(sizes), 1), userType, storage);
    }

    /** The one that results have. */
    static OdbcType of(Type type) {
        return ALL.stream()
                .filter(each -> each.name.equals(type.toString()))
                .findFirst()
                .orElseThrow();
    }

    /** @param version of ODBC, whose second had other codes for times */
    int code(long version) {
        return version < 3 && code >= DATE ? code - DATE + ANY_TIME : code;
    }

    int generalCode() {
        return code >= DATE ? ANY_TIME : code;
    }

    @Nullable
    Integer timeSubcode() {
        return code >= DATE ? Integer.valueOf(code - DATE + 1) : widest.isTime() ? Integer.valueOf(0) : null;
    }

    @Nullable
    Integer radix(long version) {
        return !widest.isNumber() || widest.family() == Family.BIT
                ? null
                : Integer.valueOf(widest.isApproximate() && version >= 3 ? 2 : 10);
    }

    /** What a declaration may have in parentheses. */
    @Nullable
    String sizes() {
        if (widest.isString() && name.equals(widest.toString())) {
            return widest.isPadded() ? "length" : "max length";
        }
        return widest.family() == Family.DECIMAL ? "precision,scale" : widest.hasFraction() ? "scale" : null;
    }

    @Nullable
    String literalPrefix() {
        if (widest.isNumber()) {
            return widest.isMoney() ? "$" : null;
        }
        return widest.isBinary() ? "0x" : widest.isNational() || widest.family() == Family.XML ? "N'" : "'";
    }

    /** 0 for no comparison, 1 for LIKE alone, 2 for all but LIKE, and 3 for all. */
    int searchable() {
        if (widest.isMax() || widest.family() == Family.XML) {
            return widest.isText() ? 1 : 0;
        }
        return widest.isText() || widest.isTime() ? 3 : 2;
    }

    /** Its digits, or its characters as text. */
    static int precisionOf(Type type, long version) {
        int fraction = type.scale() == 0 ? 0 : 1 + type.scale();
        return switch (type.family()) {
            case XML -> 0;
            case UNIQUEIDENTIFIER -> 36;
            case REAL -> version < 3 ? 7 : 24;
            case FLOAT -> version < 3 ? 15 : 53;
            case DATE -> 10;
            case SMALLDATETIME -> 16;
            case TIME -> 8 + fraction;
            case DATETIME, DATETIME2 -> 19 + fraction;
            case DATETIMEOFFSET -> 26 + fraction;
            default -> type.isMax() && type.isNational() ? Type.MAX / 2 : type.length();
        };
    }

    static @Nullable Integer scaleOf(Type type) {
        return type.isTime() || (type.isNumber() && !type.isApproximate()) ? type.scale() : null;
    }

    /** The bytes of ODBC's buffer for a value; 0 if they have no bound. */
    static int bytesOf(Type type) {
        return switch (type.family()) {
            case BIT, TINYINT -> 1;
            case SMALLINT -> 2;
            case INT, REAL -> 4;
            case DATE -> 6;
            case BIGINT, FLOAT -> 8;
            case TIME -> 12;
            case UNIQUEIDENTIFIER, SMALLDATETIME, DATETIME, DATETIME2 -> 16;
            case DATETIMEOFFSET -> 20;
            case DECIMAL, MONEY, SMALLMONEY -> type.length() + 2;
            default -> type.length() == Type.MAX ? 0 : type.length() * (type.isNational() ? 2 : 1);
        };
    }
}
