package io.parley.sql;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Execution;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts a script into batches at GO, and does what sqlcmd does before a server sees them. */
public final class Sqlcmd {
    private static final int MAX_INCLUDE_DEPTH = 32;
    private static final int MAX_INCLUDES = 10_000;
    private static final String BLANK = "[\\p{IsWhite_Space}\\uFEFF\\u200B\\u001A]";
    private static final Pattern GO = pattern(" *+GO(?: ++(\\d{1,9}))? *+;? *+(?:--.*+|/\\*[^*]*+\\*/ *+)?");
    private static final Pattern COMMAND = pattern(" *+(:[a-z]++|!!) *+(.*+)");
    private static final Pattern SETVAR = pattern("([\\w.-]++)(?: ++(?:\"((?:[^\"]|\"\")*+)\"|(\\S++)))? *+(?:--.*+)?");

    private final @Nullable Function<String, @Nullable String> given;
    private final @Nullable Includes includes;
    private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Batch> batches = new ArrayList<>();
    private final List<Execution.Part> parts = new ArrayList<>();
    private boolean exitsOnError;
    private long chars;
    private int depth;
    private int included;

    /** What a server gets in one piece, and how often. */
    public record Batch(List<Execution.Part> parts, int repeat, boolean exitsOnError) {}

    /** Reads the files that {@code :r} names. */
    public interface Includes {
        Execution.Part read(String name, Position from);
    }

    /**
     * @param given the variables; null to leave {@code $(name)} as it stands
     * @param includes null where sqlcmd's commands are not allowed; a value then cannot close the string that it is in
     */
    public Sqlcmd(@Nullable Function<String, @Nullable String> given, @Nullable Includes includes) {
        this.given = given;
        this.includes = includes;
    }

    private static Pattern pattern(String form) {
        return Pattern.compile(form.replace(" ", BLANK), Pattern.CASE_INSENSITIVE);
    }

    /** Whether a line is GO or one of sqlcmd's commands. */
    public static boolean isCommand(String line) {
        return GO.matcher(line).matches() || COMMAND.matcher(line).matches();
    }

    public Sqlcmd read(Execution.Part file) {
        Limits.check(file.origin(), file.text().length(), Limits.SCRIPT_SIZE, "characters", Errors.LIMIT);
        ScriptLines lines = new ScriptLines(false);
        StringBuilder text = new StringBuilder();
        int first = file.firstLine();
        int number = first;
        for (String line : ScriptLines.split(file.text())) {
            if (lines.isPlain() && isCommand(line)) {
                keep(file.origin(), first, text);
                obey(line, new Position(file.origin(), number, 1));
                first = number + 1;
            } else {
                text.append(lines.next(line, file.origin(), number, given == null ? null : this::fill))
                        .append('\n');
                count(line.length(), file.origin());
            }
            number++;
        }
        keep(file.origin(), first, text);
        return this;
    }

    /** The batches so far. Variables and {@code :on error} hold for what is read later. */
    public List<Batch> finish() {
        cut(1);
        List<Batch> finished = List.copyOf(batches);
        discard();
        return finished;
    }

    /** Forgets what has been read. */
    public void discard() {
        batches.clear();
        parts.clear();
        chars = 0;
        depth = 0;
        included = 0;
    }

    private void keep(String origin, int firstLine, StringBuilder text) {
        if (!text.toString().isBlank()) {
            parts.add(new Execution.Part(origin, firstLine, text.toString()));
        }
        text.setLength(0);
    }

    private void cut(int repeat) {
        if (!parts.isEmpty()) {
            batches.add(new Batch(List.copyOf(parts), repeat, exitsOnError));
            parts.clear();
        }
    }

    private void count(int more, String origin) {
        chars += more;
        Limits.check(
                origin + " with its variables and includes", chars, Limits.SCRIPT_SIZE, "characters", Errors.LIMIT);
    }

    private String fill(String name, String quote, Position position) {
        String value = variables.containsKey(name)
                ? variables.get(name)
                : requireNonNull(given).apply(name);
        if (value == null) {
            throw position.error(
                    Errors.SYNTAX,
                    "The variable $(" + name + ") is not set. "
                            + (includes == null
                                    ? "Set a system property or environment variable of that name."
                                    : "Give -v " + name + "=VALUE, or use :setvar."));
        }
        count(value.length(), position.origin());
        return includes != null || quote.isEmpty() ? value : value.replace(quote, quote + quote);
    }

    private void obey(String line, Position position) {
        Matcher go = GO.matcher(line);
        Matcher command = COMMAND.matcher(line);
        if (go.matches()) {
            cut(go.group(1) == null ? 1 : Integer.parseInt(go.group(1)));
        } else if (includes == null || !command.matches()) {
            throw position.error(
                    Errors.UNSUPPORTED,
                    "Commands of sqlcmd work only in parley sql. Remove this line, or run the script there.");
        } else {
            String rest = new ScriptLines(true)
                    .next(command.group(2), position.origin(), position.line(), this::fill)
                    .strip();
            obey(command.group(1).toLowerCase(Locale.ROOT), rest, position, includes);
        }
    }

    private void obey(String verb, String rest, Position position, Includes files) {
        Matcher setvar = SETVAR.matcher(rest);
        if (verb.equals(":setvar") && setvar.matches()) {
            variables.compute(
                    setvar.group(1),
                    (any, old) -> setvar.group(2) == null
                            ? setvar.group(3)
                            : setvar.group(2).replace("\"\"", "\""));
        } else if (verb.equals(":on") && rest.matches("(?iU)error\\s+(exit|ignore)")) {
            exitsOnError = rest.toLowerCase(Locale.ROOT).endsWith("exit");
        } else if (verb.equals(":r") && !rest.isEmpty()) {
            if (++depth > MAX_INCLUDE_DEPTH || ++included > MAX_INCLUDES) {
                throw position.error(
                        Errors.LIMIT,
                        "Files include each other more than " + MAX_INCLUDE_DEPTH + " deep or " + MAX_INCLUDES
                                + " times. Check for a circle.");
            }
            read(files.read(rest.replace("\"", ""), position));
            depth--;
        } else {
            throw position.error(
                    Errors.UNSUPPORTED,
                    verb
                            + " cannot run here. Of sqlcmd's commands there are :setvar NAME VALUE, :r FILE and :on error exit|ignore."
                            + (verb.equals(":connect") ? " Run each server's part with its own --url." : ""));
        }
    }
}
