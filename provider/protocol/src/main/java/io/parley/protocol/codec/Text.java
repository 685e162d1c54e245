package io.parley.protocol.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Keeps strings with unpaired surrogates whole, which the JDK's charsets would replace. */
public final class Text {
    /** Windows-1252 from 0x80 to 0x9F, with the gaps filled as Windows does, so that any bytes survive. */
    private static final String ANSI =
            "\u20AC\u0081\u201A\u0192\u201E\u2026\u2020\u2021\u02C6\u2030\u0160\u2039\u0152\u008D\u017D\u008F"
                    + "\u0090\u2018\u2019\u201C\u201D\u2022\u2013\u2014\u02DC\u2122\u0161\u203A\u0153\u009D\u017E\u0178";

    private Text() {}

    public static String fromAnsi(byte[] bytes) {
        char[] text = new char[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            int unit = bytes[i] & 0xFF;
            text[i] = unit >> 5 == 4 ? ANSI.charAt(unit - 0x80) : (char) unit;
        }
        return new String(text);
    }

    /** Null if Windows-1252 lacks one of its characters. */
    public static byte @Nullable [] toAnsi(String text) {
        byte[] bytes = new byte[text.length()];
        for (int i = 0; i < bytes.length; i++) {
            char unit = text.charAt(i);
            int code = unit <= 0xFF && unit >> 5 != 4 ? unit : ANSI.indexOf(unit) < 0 ? -1 : 0x80 + ANSI.indexOf(unit);
            if (code < 0) {
                return null;
            }
            bytes[i] = (byte) code;
        }
        return bytes;
    }

    public static boolean isWellFormed(String text) {
        int i = 0;
        while (i < text.length()) {
            char unit = text.charAt(i++);
            if (Character.isSurrogate(unit)
                    && (Character.isLowSurrogate(unit)
                            || i == text.length()
                            || !Character.isLowSurrogate(text.charAt(i++)))) {
                return false;
            }
        }
        return true;
    }

    public static byte[] toUtf16(String text) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asCharBuffer().put(text);
        return bytes.array();
    }

    public static String fromUtf16(byte[] bytes) {
        return ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asCharBuffer()
                .toString();
    }
}
