package io.parley.wire;

import java.nio.ByteBuffer;

/**
 * What each side sends first inside TLS: {@code "PRLY" | version: short | trust: short}. Every version must keep the
 * first six bytes, so that a mismatch can be named.
 */
record Preamble(int magic, int version, int trust) {
    static final int BYTES = 8;
    static final int MAGIC = 0x50524c59;
    static final int VERSION = 1;

    static Preamble of(Trust trust) {
        return new Preamble(MAGIC, VERSION, trust.code);
    }

    static Preamble decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return new Preamble(in.getInt(), Short.toUnsignedInt(in.getShort()), Short.toUnsignedInt(in.getShort()));
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(magic)
                .putShort((short) version)
                .putShort((short) trust)
                .array();
    }
}
