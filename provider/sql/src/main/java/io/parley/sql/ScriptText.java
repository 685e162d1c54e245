package io.parley.sql;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Decodes a script as the editors of SQL Server's users save it. Detectors that go by statistics, such as ICU's, take a
 * short Windows-1252 script for Greek or Russian, so this goes by rule.
 */
public final class ScriptText {

    private ScriptText() {}

    /** UTF-8 or UTF-16 with or without a byte order mark, UTF-32 with one, or else Windows-1252. It fails rather than replace a character. */
    public static String decode(String origin, byte[] file) {
        Limits.check(origin, file.length, Limits.SCRIPT_SIZE, "bytes", Errors.LIMIT);
        Charset encoding = encodingOf(file);
        CharBuffer text = CharBuffer.allocate(file.length);
        boolean failed =
                encoding.newDecoder().decode(ByteBuffer.wrap(file), text, true).isError();
        String content = text.flip().toString();
        if (failed) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    origin + ", line " + (content + ".").lines().count() + ": This line is not valid " + encoding
                            + ", which the file appears to be. Check its characters, and save the file as UTF-8.");
        }
        return content.startsWith("\uFEFF") ? content.substring(1) : content;
    }

    private static Charset encodingOf(byte[] file) {
        if (startsWith(file, 0xFF, 0xFE, 0, 0) || startsWith(file, 0, 0, 0xFE, 0xFF)) {
            return Charset.forName("UTF-32");
        } else if (startsWith(file, 0xFF, 0xFE) || startsWith(file, 0xFE, 0xFF)) {
            return StandardCharsets.UTF_16;
        } else if (file.length >= 2 && (file[0] == 0) != (file[1] == 0)) {
            return file[0] == 0 ? StandardCharsets.UTF_16BE : UTF_16LE;
        }
        return startsWith(file, 0xEF, 0xBB, 0xBF) || isMostlyUtf8(file) ? UTF_8 : Charset.forName("windows-1252");
    }

    /** Windows-1252 is seldom valid UTF-8 by chance, so a file that mostly is valid is damaged UTF-8. */
    private static boolean isMostlyUtf8(byte[] file) {
        String text = new String(file, UTF_8);
        long invalid = text.chars().filter(unit -> unit == 0xFFFD).count();
        return invalid * 2 < text.chars().filter(unit -> unit > 0x7F).count()
                || Arrays.equals(file, text.getBytes(UTF_8));
    }

    private static boolean startsWith(byte[] file, int... mark) {
        return file.length >= mark.length && IntStream.range(0, mark.length).allMatch(i -> (file[i] & 0xFF) == mark[i]);
    }
}
