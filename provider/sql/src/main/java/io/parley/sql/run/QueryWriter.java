package io.parley.sql.run;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.h2.Query;
import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes one query for H2, and collects what that refers to. */
final class QueryWriter {
    private static final int MAX_TABLES = 64;
    private static final int HELD_KEY_BYTES = 300;

    private final Variables frame;
    private final Memory.Account memory;
    private final List<RowSource> tables = new ArrayList<>();
    private final List<Query.Parameter> parameters = new ArrayList<>();
    private final List<Query.Call> calls = new ArrayList<>();

    private QueryWriter(Variables frame, Memory.Account memory) {
        this.frame = frame;
        this.memory = memory;
    }

    /** The sink must not run another query. */
    static void run(Variables frame, Expression.Form query, List<Type> results, Consumer<List<@Nullable Object>> sink) {
        try (Memory.Account memory = frame.session.memory.open()) {
            QueryWriter sql = new QueryWriter(frame, memory);
            String text = query.write(sql);
            frame.session
                    .relational()
                    .run(
                            new Query(text, sql.tables, sql.parameters, sql.calls, results),
                            memory,
                            frame.session.work::pulse,
                            sink);
        }
    }

    static String cast(String text, Type type) {
        return "CAST(" + text + " AS " + Query.typeName(type) + ")";
    }

    String of(Expression term) {
        frame.session.work.pulse();
        Expression.Rule rule = term.rule;
        if (rule != null && !term.varies) {
            Object value = frame.evaluate(term);
            memory.charge(Values.weight(value));
            parameters.add(new Query.Parameter(value, term.type));
            return cast("?" + parameters.size(), term.type);
        }
        return term.form != null
                ? term.form.write(this)
                : call(term.type, term.arguments, values -> requireNonNull(rule).apply(values::get));
    }

    String list(List<Expression> terms) {
        return terms.stream().map(this::of).collect(Collectors.joining(", "));
    }

    /** A value that H2 will keep in memory. */
    String kept(Expression term) {
        return call(term.type, List.of(term), values -> {
            memory.charge(values);
            return values.get(0);
        });
    }

    /** A constant that counts each new combination of these values, which H2 will keep in memory. */
    String keptOnce(List<Expression> terms) {
        Set<Long> seen = new HashSet<>();
        return call(Type.INT, terms, values -> {
            long hash = 0;
            for (int i = 0; i < values.size(); i++) {
                hash = (hash + Values.key(values.get(i), terms.get(i).type).hashCode()) * 0x9E3779B97F4A7C15L;
            }
            if (seen.add(hash)) {
                memory.charge(HELD_KEY_BYTES);
                memory.charge(values);
            }
            return 0L;
        });
    }

    String table(RowSource rows) {
        Limits.check("The query", tables.size() + 1L, MAX_TABLES, "tables", Errors.LIMIT);
        tables.add(rows);
        return Query.tableName(rows, tables.size() - 1);
    }

    private String call(
            Type result, List<Expression> arguments, Function<List<@Nullable Object>, @Nullable Object> body) {
        calls.add(
                new Query.Call(arguments.stream().map(argument -> argument.type).toList(), body));
        int number = calls.size() - 1;
        return cast(
                arguments.isEmpty() ? "CALLED_ANEW(" + number + ")" : "CALLED(" + number + ", " + list(arguments) + ")",
                result);
    }
}
