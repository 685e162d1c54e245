package io.parley.engine.port;

/** The sizes past which a request is refused. */
public final class Limits {
    public static final int NAME_CHARS = 128;
    public static final int REMOTE_NAME_CHARS = 256;
    public static final int KEY_CHARS = 1024;
    public static final int DESCRIPTION_CHARS = 3000;
    public static final int SAVEPOINT_CHARS = 32;
    public static final int MESSAGE_BYTES = 64 << 20;
    public static final int GROUP_STATE_BYTES = 256 << 10;

    /** Of a file in bytes, and of a text in characters. */
    public static final int SCRIPT_SIZE = 16 << 20;

    public static final int TRANSACTION_OPERATIONS = 1_000_000;

    private Limits() {}

    public static void check(String what, long size, int limit, String unit, int errorNumber) {
        if (size > limit) {
            throw new BrokerException(
                    errorNumber, what + " has " + size + " " + unit + ", and the limit is " + limit + ". Shorten it.");
        }
    }
}
