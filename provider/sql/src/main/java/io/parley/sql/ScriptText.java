package io.parley.sql;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

/** Decodes a script as the editors of SQL Server's users save it. */
public final class ScriptText {

    private ScriptText() {}

    /** UTF-8 or UTF-16 with or without a byte order mark, UTF-32 with one, or else Windows-1252. */
    public static String decode(String origin, byte[] file) {
        Limits.check(origin, file.length, Limits.SCRIPT_SIZE, "bytes", Errors.LIMIT);
        if (startsWith(file, 0xFF, 0xFE, 0, 0) || startsWith(file, 0, 0, 0xFE, 0xFF)) {
            return new String(file, Charset.forName("UTF-32"));
        } else if (startsWith(file, 0xFF, 0xFE) || startsWith(file, 0xFE, 0xFF)) {
            return new String(file, StandardCharsets.UTF_16);
        } else if (file.length >= 2 && (file[0] == 0) != (file[1] == 0)) {
            return new String(file, file[0] == 0 ? StandardCharsets.UTF_16BE : UTF_16LE);
        }
        int start = startsWith(file, 0xEF, 0xBB, 0xBF) ? 3 : 0;
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(file, start, file.length - start))
                    .toString();
        } catch (CharacterCodingException notUtf8) {
            return new String(file, start, file.length - start, start == 0 ? Charset.forName("windows-1252") : UTF_8);
        }
    }

    private static boolean startsWith(byte[] file, int... mark) {
        return file.length >= mark.length && IntStream.range(0, mark.length).allMatch(i -> (file[i] & 0xFF) == mark[i]);
    }
}
