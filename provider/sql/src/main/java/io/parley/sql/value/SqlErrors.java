package io.parley.sql.value;

/** SQL Server's numbers for the errors of T-SQL itself. */
public final class SqlErrors {
    public static final int BAD_ORDER_POSITION = 108;
    public static final int NOT_ONE_COLUMN = 116;
    public static final int DECLARED_TWICE = 134;
    public static final int OUTSIDE_LOOP = 135;
    public static final int UNDECLARED = 137;
    public static final int MIXED_ASSIGNMENT = 141;
    public static final int MISPLACED_AGGREGATE = 147;
    public static final int BAD_WAIT = 148;
    public static final int BAD_DATE_PART = 155;
    public static final int ARGUMENT_COUNT = 174;
    public static final int TOO_DEEP = 191;
    public static final int UNEVEN_UNION = 205;
    public static final int UNKNOWN_COLUMN = 207;
    public static final int AMBIGUOUS_COLUMN = 209;
    public static final int COLUMN_COUNT = 213;
    public static final int NESTING = 217;
    public static final int BAD_DATE = 241;
    public static final int BAD_NUMBER = 245;
    public static final int SEVERAL_ROWS = 512;
    public static final int NULL_NOT_ALLOWED = 515;
    public static final int NO_CONVERSION = 529;
    public static final int BAD_LENGTH = 537;
    public static final int NOTHING_TO_SAVE = 628;
    public static final int BAD_TOP = 1014;
    public static final int LOCK_TIMEOUT = 1222;
    public static final int BAD_XPATH = 2205;
    public static final int DUPLICATE_KEY = 2627;
    public static final int UNKNOWN_TYPE = 2715;
    public static final int NOTHING_TO_COMMIT = 3902;
    public static final int NOTHING_TO_ROLL_BACK = 3903;
    public static final int UNCOMMITTABLE = 3930;
    public static final int LEFT_UNCOMMITTABLE = 3998;
    public static final int NOT_A_CONDITION = 4145;
    public static final int BAD_XML_NAME = 6850;
    public static final int OVERFLOW = 8115;
    public static final int BAD_OPERAND = 8117;
    public static final int NOT_GROUPED = 8120;
    public static final int DIVISION_BY_ZERO = 8134;
    public static final int TRUNCATED = 8152;
    public static final int BAD_GUID = 8169;
    public static final int MISSING_ARGUMENT = 8178;
    public static final int WRONG_TYPE = 8402;
    public static final int NULL_LIFETIME = 8406;
    public static final int NULL_CONTRACT = 8417;
    public static final int NULL_HANDLE = 8418;
    public static final int NULL_ERROR = 8419;
    public static final int NULL_GROUP = 8420;
    public static final int NULL_SERVICE = 8421;
    public static final int RECEIVE_MIXES = 8447;
    public static final int RECEIVE_ASSIGNS_INTO = 8450;
    public static final int BAD_XML = 9400;
    public static final int NOTHING_TO_RETHROW = 10704;
    public static final int CURSOR_STATE = 16917;
    public static final int BAD_THROW = 35100;
    public static final int RAISED = 50000;

    private SqlErrors() {}
}
