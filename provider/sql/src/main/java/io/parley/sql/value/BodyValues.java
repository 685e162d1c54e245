package io.parley.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.Content;
import io.parley.protocol.codec.Text;
import java.util.Arrays;

/**
 * Text as bytes and back. An nvarchar is UTF-16LE, an xml that behind FF FE, and a varchar Windows-1252. Text from JMS,
 * and a varchar that Windows-1252 cannot hold, is UTF-8 behind EF BB BF, which every cast to text understands.
 */
public final class BodyValues {
    private static final byte[] UTF_8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final byte[] NO_HEADER = {};

    private BodyValues() {}

    /** What SEND makes of a value. JMS consumers get text as text. */
    public static Content content(Object value, Type type) {
        if (!(value instanceof String text)) {
            return new Content(Content.Format.BYTES, NO_HEADER, (byte[])
                    Casts.convert(value, type, Type.VARBINARY, Casts.NO_STYLE));
        } else if (type.family() == Type.Family.XML) {
            return Content.ofUtf16(NO_HEADER, text);
        } else if (type.isNational()) {
            return new Content(Content.Format.UTF_16LE, NO_HEADER, Text.toUtf16(text));
        }
        byte[] ansi = Text.toAnsi(text);
        return ansi == null
                ? Content.ofText(NO_HEADER, text)
                : new Content(Content.Format.WINDOWS_1252, NO_HEADER, ansi);
    }

    /** The column {@code message_body}. */
    public static byte[] bytes(Content content) {
        return content.format() == Content.Format.UTF_8 && content.body().length > 0
                ? Values.concat(UTF_8_MARK, content.body())
                : content.body();
    }

    static String text(byte[] bytes, boolean national) {
        if (bytes.length >= 3 && Arrays.equals(bytes, 0, 3, UTF_8_MARK, 0, 3)) {
            return new String(bytes, 3, bytes.length - 3, UTF_8);
        }
        return national ? Text.fromUtf16(Arrays.copyOf(bytes, bytes.length + bytes.length % 2)) : Text.fromAnsi(bytes);
    }
}
