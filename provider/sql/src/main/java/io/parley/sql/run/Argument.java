package io.parley.sql.run;

import io.parley.sql.term.Expression;
import io.parley.sql.term.Variable;
import io.parley.sql.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a call gives a parameter.
 *
 * @param name with its at sign; empty if it goes by its place
 * @param value null for DEFAULT
 * @param output where the parameter's last value goes, if that is asked for
 */
public record Argument(
        String name, @Nullable Expression value, @Nullable Variable output) {
    /** Null for DEFAULT too. */
    @Nullable
    Object as(Type type, CallFrame frame) {
        return value == null ? null : value.as(type).get(frame);
    }
}
