package io.parley.protocol;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.codec.Text;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What a message carries. The engine stores it as one run of bytes and never looks inside.
 *
 * @param header the JMS layer's headers and properties; empty for a message that did not come through JMS
 */
public record Content(Format format, byte[] header, byte[] body) {
    public static final Content NONE = new Content(Format.BYTES, new byte[0], new byte[0]);

    private static final int VERSION = 1;
    private static final Format[] FORMATS = Format.values();

    /** How to read the body, so that text stays text. */
    public enum Format {
        BYTES,
        UTF_8,
        /** Little-endian after the bytes FF FE. */
        UTF_16,
        /** What SEND makes of nvarchar, and of varchar. */
        UTF_16LE,
        WINDOWS_1252
    }

    public static Content ofText(byte[] header, String text) {
        return Text.isWellFormed(text)
                ? new Content(Format.UTF_8, header, text.getBytes(StandardCharsets.UTF_8))
                : ofUtf16(header, text);
    }

    public static Content ofUtf16(byte[] header, String text) {
        return new Content(Format.UTF_16, header, Text.toUtf16('\uFEFF' + text));
    }

    /** The body as text; null if it is bytes. */
    public @Nullable String text() {
        return switch (format) {
            case BYTES -> null;
            case UTF_8 -> new String(body, StandardCharsets.UTF_8);
            case UTF_16LE -> Text.fromUtf16(body);
            case WINDOWS_1252 -> Text.fromAnsi(body);
            case UTF_16 -> body.length < 2 ? "" : Text.fromUtf16(body).substring(1);
        };
    }

    @SuppressWarnings("EnumOrdinal") // the format test pins the order of constants
    public byte[] encode() {
        ByteWriter out = new ByteWriter(2 + ByteWriter.sizeOf(header.length) + header.length + body.length);
        out.writeByte(VERSION);
        out.writeByte(format.ordinal());
        out.writeBytes(header);
        out.writeRaw(body);
        return out.toByteArray();
    }

    public static Content decode(byte[] bytes) {
        if (bytes.length == 0) {
            return NONE;
        }
        ByteReader in = new ByteReader(bytes);
        int version = in.readByte();
        int format = in.readByte();
        if (version != VERSION || format >= FORMATS.length) {
            throw new FormatException("a message has version " + version + " and format " + format
                    + "; it may come from a newer release of Parley");
        }
        return new Content(FORMATS[format], in.readBytes(), in.readRaw(in.remaining()));
    }
}
