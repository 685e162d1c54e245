package io.parley.protocol.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing buffer of variable-length integers, byte runs and strings. */
public final class ByteWriter {
    private byte[] buffer;
    private int size;

    public ByteWriter(int capacityBytes) {
        buffer = new byte[capacityBytes];
    }

    public int size() {
        return size;
    }

    public void writeByte(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
    }

    /** Zigzag, then seven bits a byte: small values of either sign stay short. */
    public void writeVarLong(long value) {
        if (buffer.length - size < 10) {
            reserve(sizeOf(value));
        }
        long rest = (value << 1) ^ (value >> 63);
        while ((rest & ~0x7FL) != 0) {
            buffer[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        buffer[size++] = (byte) rest;
    }

    /** How many bytes {@link #writeVarLong} takes. */
    public static int sizeOf(long value) {
        return (70 - Long.numberOfLeadingZeros(((value << 1) ^ (value >> 63)) | 1)) / 7;
    }

    public void writeFixedLong(long value) {
        reserve(8);
        for (int shift = 56; shift >= 0; shift -= 8) {
            buffer[size++] = (byte) (value >>> shift);
        }
    }

    public void writeBytes(byte[] bytes) {
        writeVarLong(bytes.length);
        writeRaw(bytes);
    }

    public void writeRaw(byte[] bytes) {
        reserve(bytes.length);
        System.arraycopy(bytes, 0, buffer, size, bytes.length);
        size += bytes.length;
    }

    /** UTF-8, or under a negative length the chars themselves, where UTF-8 would lose one. */
    public void writeString(String text) {
        if (text.length() < 64 && writeIfAscii(text)) {
            return;
        }
        if (Text.isWellFormed(text)) {
            writeBytes(text.getBytes(UTF_8));
        } else {
            writeVarLong(-2L * text.length());
            writeRaw(Text.toUtf16(text));
        }
    }

    public byte[] toByteArray() {
        return size == buffer.length ? buffer : Arrays.copyOf(buffer, size);
    }

    /** Most strings are short names, which need no array of their own. */
    private boolean writeIfAscii(String text) {
        reserve(1 + text.length());
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
            buffer[size + 1 + i] = (byte) text.charAt(i);
        }
        if (bits < 0x80) {
            buffer[size] = (byte) (text.length() << 1);
            size += 1 + text.length();
        }
        return bits < 0x80;
    }

    private void reserve(int bytes) {
        int needed = Math.addExact(size, bytes);
        if (needed > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(needed, buffer.length + (buffer.length >> 1)));
        }
    }
}
