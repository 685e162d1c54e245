package io.parley.sql.run;

import io.parley.protocol.Output;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows, for the client or for variables. */
final class ResultRows {
    private static final int MAX_ROW_BYTES = 60 << 20;

    private ResultRows() {}

    /** Returns how many rows the source gave. A query that fails before its first row begins no result. */
    static long send(
            List<RowSource.Column> columns, Consumer<Consumer<List<@Nullable Object>>> source, Session session) {
        Output header = new Output.Columns(columns.stream()
                .map(column -> new Output.Column(column.name(), formOf(column.type())))
                .toList());
        AtomicLong count = new AtomicLong();
        source.accept(row -> {
            if (count.getAndIncrement() == 0) {
                session.listener.accept(header);
            }
            Limits.check("The row", Memory.weight(row) * 3 / 2, MAX_ROW_BYTES, "bytes", Errors.LIMIT);
            session.listener.accept(new Output.Values(IntStream.range(0, row.size())
                    .mapToObj(i -> cellOf(row.get(i), columns.get(i).type()))
                    .toList()));
        });
        if (count.get() == 0) {
            session.listener.accept(header);
        }
        return count.get();
    }

    /** {@code SELECT @v = ...}. Each row sees what the one before it has assigned. */
    static long assign(Select select, List<Variables.Variable> variables) {
        Set<Variables.Variable> assigned = new HashSet<>(variables);
        List<Expression> leaves = new ArrayList<>(List.of(Expression.constant(0L, Type.INT)));
        select.terms.forEach(term -> collect(term, assigned, leaves));
        try (Memory.Account memory = select.frame.session.memory.open()) {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            select.stream(leaves, row -> {
                memory.charge(row);
                rows.add(row);
            });
            for (List<@Nullable Object> row : rows) {
                Map<Expression, @Nullable Object> known = new HashMap<>();
                IntStream.range(0, row.size()).forEach(i -> known.put(leaves.get(i), row.get(i)));
                for (int i = 0; i < variables.size(); i++) {
                    variables.get(i).set(select.frame.evaluate(select.terms.get(i), known), select.terms.get(i).type);
                }
            }
            return rows.size();
        }
    }

    /** The parts that need the query's row, and no variable that changes. */
    private static void collect(Expression term, Set<Variables.Variable> assigned, List<Expression> leaves) {
        if (term.reads(assigned)) {
            term.arguments.forEach(argument -> collect(argument, assigned, leaves));
        } else if (term.varies) {
            leaves.add(term);
        }
    }

    private static Output.Form formOf(Type type) {
        if (type.isNumber()) {
            return type.isInteger() ? Output.Form.INTEGER : Output.Form.DECIMAL;
        }
        return type.isBinary()
                ? Output.Form.BINARY
                : type.equals(Type.GUID) ? Output.Form.GUID : type.isTime() ? Output.Form.TIME : Output.Form.TEXT;
    }

    private static Output.Cell cellOf(@Nullable Object value, Type type) {
        return value instanceof byte[] bytes
                ? new Output.Cell(null, bytes)
                : new Output.Cell(value == null ? null : Casts.show(value, type), null);
    }
}
