package io.parley.sql;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Execution;
import io.parley.protocol.error.Errors;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows a script line by line, and knows whether a string, a quoted name or a comment is open. */
final class ScriptLines {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\(([\\w.-]{1,128})\\)");

    private final boolean blanksComments;
    private final StringBuilder out = new StringBuilder();
    private char closer;
    private int commentDepth;
    private @Nullable Position opened;

    /** Gives the text for a {@code $(name)}. {@code quote} is what would close the open string or name, or empty. */
    interface Filler {
        String fill(String name, String quote, Position position);
    }

    ScriptLines(boolean blanksComments) {
        this.blanksComments = blanksComments;
    }

    /** Every character keeps its line and column. */
    static String withoutComments(Execution.Part part) {
        ScriptLines lines = new ScriptLines(true);
        StringJoiner text = new StringJoiner("\n");
        int number = part.firstLine();
        for (String line : split(part.text())) {
            text.add(lines.next(line, part.origin(), number++, null));
        }
        if (!lines.isPlain()) {
            throw UnfinishedBatch.causing(requireNonNull(lines.opened)
                    .error(
                            Errors.SYNTAX,
                            lines.commentDepth > 0
                                    ? "This comment is never closed. End it with */."
                                    : "This " + (lines.closer == '\'' ? "string" : "name")
                                            + " is never closed. End it with " + lines.closer + "."));
        }
        return text.toString();
    }

    static Iterable<String> split(String text) {
        return () -> text.lines().iterator();
    }

    boolean isPlain() {
        return closer == 0 && commentDepth == 0;
    }

    String next(String line, String origin, int number, @Nullable Filler filler) {
        out.setLength(0);
        Matcher variable = filler == null ? null : VARIABLE.matcher(line);
        int at = 0;
        while (at < line.length()) {
            char next = line.charAt(at);
            if (commentDepth > 0 || (closer == 0 && line.startsWith("/*", at))) {
                opened = commentDepth == 0 ? new Position(origin, number, at + 1) : opened;
                int step = line.startsWith("/*", at) ? 1 : line.startsWith("*/", at) ? -1 : 0;
                commentDepth += step;
                at = comment(line, at, at + (step == 0 ? 1 : 2));
            } else if (closer == 0 && line.startsWith("--", at)) {
                at = comment(line, at, line.length());
            } else if (next == '$'
                    && filler != null
                    && variable != null
                    && variable.region(at, line.length()).lookingAt()) {
                out.append(filler.fill(
                        variable.group(1),
                        closer == 0 ? "" : String.valueOf(closer),
                        new Position(origin, number, at + 1)));
                at = variable.end();
            } else if (closer == ']' && line.startsWith("]]", at)) {
                out.append("]]");
                at += 2;
            } else {
                if (closer == 0 && (next == '\'' || next == '"' || next == '[')) {
                    closer = next == '[' ? ']' : next;
                    opened = new Position(origin, number, at + 1);
                } else if (next == closer) {
                    closer = 0;
                }
                out.append(next);
                at++;
            }
        }
        return out.toString();
    }

    private int comment(String line, int from, int to) {
        out.append(blanksComments ? " ".repeat(to - from) : line.substring(from, to));
        return to;
    }
}
