package io.parley.sql;

import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Blanks comments, unifies line ends and fills in {@code $(name)}, keeping every line's number. */
final class Preprocessor {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\(([\\w.-]{1,128})\\)");

    private final String origin;
    private final String text;
    private final @Nullable Function<String, @Nullable String> variables;
    private final StringBuilder out = new StringBuilder();
    private int at;

    private Preprocessor(String origin, String text, @Nullable Function<String, @Nullable String> variables) {
        this.origin = origin;
        this.text = text.replace("\r\n", "\n").replace('\r', '\n');
        this.variables = variables;
    }

    /** @param variables null to leave {@code $(name)} as it stands */
    static String run(String origin, String text, @Nullable Function<String, @Nullable String> variables) {
        Limits.check(origin, text.length(), Limits.SCRIPT_SIZE, "characters", Errors.LIMIT);
        return new Preprocessor(origin, text, variables).run();
    }

    private String run() {
        while (at < text.length()) {
            char next = text.charAt(at);
            if (text.startsWith("--", at)) {
                while (at < text.length() && text.charAt(at) != '\n') {
                    blank(1);
                }
            } else if (text.startsWith("/*", at)) {
                comment();
            } else if (next == '\'' || next == '"' || next == '[') {
                quoted(next == '[' ? ']' : next);
            } else {
                copy("");
            }
        }
        return out.toString();
    }

    private void comment() {
        int start = at;
        int depth = 0;
        do {
            if (at >= text.length()) {
                throw position(start).error(Errors.SYNTAX, "This comment is never closed. End it with */.");
            }
            int step = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            depth += step;
            blank(step == 0 ? 1 : 2);
        } while (depth > 0);
    }

    private void quoted(char close) {
        int start = at;
        out.append(text.charAt(at++));
        String quote = String.valueOf(close);
        while (!text.startsWith(quote, at) || text.startsWith(quote, at + 1)) {
            if (at >= text.length()) {
                throw position(start)
                        .error(
                                Errors.SYNTAX,
                                "This " + (close == '\'' ? "string" : "name") + " is never closed. End it with " + close
                                        + ".");
            }
            if (text.charAt(at) == close) {
                out.append(text.charAt(at++));
            }
            copy(quote);
        }
        out.append(text.charAt(at++));
    }

    /** Copies one character or variable. Within quotes a value cannot close them. */
    private void copy(String quote) {
        Matcher variable = variables != null && text.startsWith("$(", at)
                ? VARIABLE.matcher(text).region(at, text.length())
                : null;
        if (variables == null || variable == null || !variable.lookingAt()) {
            out.append(text.charAt(at++));
            return;
        }
        String name = variable.group(1);
        String value = variables.apply(name);
        if (value == null) {
            throw position(at)
                    .error(
                            Errors.SYNTAX,
                            "The variable $(" + name
                                    + ") is not set. Set a system property or environment variable of that name.");
        }
        out.append(quote.isEmpty() ? value : value.replace(quote, quote + quote));
        Limits.check(origin + " with its variables", out.length(), Limits.SCRIPT_SIZE, "characters", Errors.LIMIT);
        at = variable.end();
    }

    private void blank(int count) {
        for (int i = 0; i < count; i++) {
            out.append(text.charAt(at++) == '\n' ? '\n' : ' ');
        }
    }

    private Position position(int index) {
        int line =
                1 + (int) text.chars().limit(index).filter(each -> each == '\n').count();
        return new Position(origin, line, index - text.lastIndexOf('\n', index));
    }
}
