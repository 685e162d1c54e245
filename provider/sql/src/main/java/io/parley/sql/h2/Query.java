package io.parley.sql.h2;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query in H2's language. None of its text comes from a user: names are made up, and values are parameters. So it can
 * reach no file, class or host.
 *
 * @param tables what {@link #tableName} stands for, by number
 * @param calls what {@code CALLED(number, ...)} and {@code CALLED_ANEW} do
 */
public record Query(
        String text, List<RowSource> tables, List<Parameter> parameters, List<Call> calls, List<Type> results) {

    /** The value of {@code ?n}. */
    public record Parameter(@Nullable Object value, Type type) {}

    /** An operation with T-SQL's meaning. */
    public record Call(List<Type> parameters, Function<List<@Nullable Object>, @Nullable Object> body) {}

    public static String typeName(Type type) {
        return switch (type.family()) {
            case CONDITION -> "BOOLEAN";
            case DECIMAL -> "DECFLOAT";
            case FLOAT -> "DOUBLE PRECISION";
            case UNIQUEIDENTIFIER -> "UUID";
            case BINARY, VARBINARY -> "VARBINARY";
            case TIME, DATE, DATETIME, DATETIME2 -> "TIMESTAMP(9)";
            default ->
                type.isInteger() || type.family() == Type.Family.NULL
                        ? "BIGINT"
                        : type.exact() ? "CHARACTER VARYING" : "VARCHAR_IGNORECASE";
        };
    }

    /** Tables of one shape and number are made once, and read whatever the query binds to them. */
    public static String tableName(RowSource rows, int number) {
        return "R" + number + "_"
                + UUID.nameUUIDFromBytes(columnsOf(rows).getBytes(UTF_8))
                        .toString()
                        .replace('-', '_')
                        .toUpperCase(Locale.ROOT);
    }

    static String columnsOf(RowSource rows) {
        return IntStream.range(0, rows.columns().size())
                .mapToObj(i -> "C" + i + " " + typeName(rows.columns().get(i).type()))
                .collect(Collectors.joining(", "));
    }
}
