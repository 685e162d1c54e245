package io.parley.protocol.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Reads what {@link ByteWriter} wrote. Every length is checked before anything is allocated. */
public final class ByteReader {
    private final byte[] buffer;
    private int position;

    public ByteReader(byte[] buffer) {
        this.buffer = buffer;
    }

    public int remaining() {
        return buffer.length - position;
    }

    public int readByte() {
        require(1);
        return buffer[position++] & 0xFF;
    }

    public long readVarLong() {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
        throw new FormatException("a number runs past 64 bits at byte " + position);
    }

    public long readFixedLong() {
        long value = 0;
        for (int i = 0; i < 8; i++) {
            value = value << 8 | readByte();
        }
        return value;
    }

    /** A count of things that each take at least one byte. */
    public int readCount() {
        return require(readVarLong());
    }

    public byte[] readBytes() {
        return readRaw(readCount());
    }

    public byte[] readRaw(int length) {
        position += require(length);
        return Arrays.copyOfRange(buffer, position - length, position);
    }

    public String readString() {
        long length = readVarLong();
        if (length < 0) {
            return Text.fromUtf16(readRaw(require(-length)));
        }
        int bytes = require(length);
        position += bytes;
        return new String(buffer, position - bytes, bytes, UTF_8);
    }

    private int require(long length) {
        if (length < 0 || length > remaining()) {
            throw new FormatException(
                    "byte " + position + " announces " + length + " more bytes, but " + remaining() + " remain");
        }
        return (int) length;
    }
}
