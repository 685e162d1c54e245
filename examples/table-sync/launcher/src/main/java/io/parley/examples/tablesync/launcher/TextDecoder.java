package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Finds the encoding of a text file. It fails rather than replace a character. */
final class TextDecoder {
    record Text(String content, Charset encoding) {}

    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
    private static final Pattern ZIP_XLS_OR_GZIP = Pattern.compile("PK\\x03\\x04|\\xD0\\xCF\\x11\\xE0|\\x1F\\x8B");
    private static final Pattern LOW_BYTE_FIRST = Pattern.compile("([^\\x00]\\x00){2}");
    private static final Pattern HIGH_BYTE_FIRST = Pattern.compile("(\\x00[^\\x00]){2}");

    private TextDecoder() {}

    static Text decode(byte[] bytes) throws IOException {
        String start = new String(bytes, 0, Math.min(bytes.length, 4), ISO_8859_1);
        if (ZIP_XLS_OR_GZIP.matcher(start).lookingAt()) {
            throw new IOException("this is a workbook or an archive, not text. Save or unpack it as CSV.");
        }
        ByteOrderMark mark = BOMInputStream.builder()
                .setByteArray(bytes)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get()
                .getBOM();
        if (mark != null) {
            return decode(bytes, mark.length(), Charset.forName(mark.getCharsetName()));
        }
        if (LOW_BYTE_FIRST.matcher(start).matches()) {
            return decode(bytes, 0, UTF_16LE);
        }
        if (HIGH_BYTE_FIRST.matcher(start).matches()) {
            return decode(bytes, 0, UTF_16BE);
        }
        return decode(bytes, 0, looksLikeUtf8(bytes) ? UTF_8 : WINDOWS_1252);
    }

    /** Windows-1252 text is seldom valid UTF-8 by chance, so a file that mostly is valid is damaged UTF-8. */
    private static boolean looksLikeUtf8(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        long beyondAscii = text.chars().filter(c -> c > 0x7F).count();
        long invalid = text.chars().filter(c -> c == 0xFFFD).count();
        return invalid * 2 <= beyondAscii || ByteBuffer.wrap(bytes).equals(UTF_8.encode(text));
    }

    private static Text decode(byte[] bytes, int offset, Charset encoding) throws IOException {
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean failed = encoding.newDecoder()
                .decode(ByteBuffer.wrap(bytes, offset, bytes.length - offset), text, true)
                .isError();
        String content = text.flip().toString();
        if (failed) {
            throw new IOException("line " + (content + ".").lines().count() + " is not valid " + encoding
                    + ", which the file appears to be. Save it again as UTF-8.");
        }
        return new Text(content, encoding);
    }
}
