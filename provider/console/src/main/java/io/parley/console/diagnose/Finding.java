package io.parley.console.diagnose;

import io.parley.console.json.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong.
 *
 * @param code stable, for programs
 * @param side where to run the statement: "this" or "far"
 * @param statement what mends it; null if no statement can
 */
public record Finding(
        Level level,
        String code,
        String side,
        String text,
        @Nullable String statement) {
    /** Only an error keeps messages from flowing now. */
    public enum Level {
        ERROR,
        WARNING
    }

    public Map<String, @Nullable Object> toJson() {
        return Json.object("level", level, "code", code, "instance", side, "text", text, "statement", statement);
    }
}
