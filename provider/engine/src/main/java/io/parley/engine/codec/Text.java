package io.parley.engine.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Keeps strings with unpaired surrogates whole, which the JDK's charsets would replace. */
public final class Text {
    private Text() {}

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
