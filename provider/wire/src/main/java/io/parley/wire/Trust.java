package io.parley.wire;

/** What one side of a handshake makes of the other. The code is all that a peer learns before it is admitted. */
public enum Trust {
    TRUSTED(1),
    UNKNOWN(2),
    OUT_OF_DATE(3),
    NO_CONNECT(4),
    DISABLED(5);

    final int code;

    Trust(int code) {
        this.code = code;
    }
}
