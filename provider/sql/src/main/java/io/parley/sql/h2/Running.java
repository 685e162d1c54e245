package io.parley.sql.h2;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.h2.result.DefaultRow;
import org.h2.result.Row;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** The query that this thread is running, for H2's calls back. */
final class Running implements AutoCloseable {
    private static final ThreadLocal<Running> NOW = new ThreadLocal<>();
    private static final int ROW_BYTES = 400;

    /** What a call back threw, since H2 wraps it. */
    @Nullable
    RuntimeException failure;

    private final Query query;
    private final Memory.Account memory;
    private final Runnable pulse;
    private final List<Reading> readings;

    Running(Query query, Memory.Account memory, Runnable pulse) {
        this.query = query;
        this.memory = memory;
        this.pulse = pulse;
        this.readings = query.tables().stream().map(Reading::new).toList();
        NOW.set(this);
    }

    static Running now() {
        return requireNonNull(NOW.get());
    }

    Reading reading(int table) {
        return readings.get(table);
    }

    Value call(int number, Value[] arguments) {
        return guard(() -> {
            Query.Call call = query.calls().get(number);
            List<@Nullable Object> values = new ArrayList<>();
            for (Type type : call.parameters()) {
                values.add(Conversions.fromH2(arguments[values.size()], type));
            }
            return Conversions.toH2(call.body().apply(values), Type.EXACT);
        });
    }

    <T> T guard(Supplier<T> work) {
        try {
            pulse.run();
            return work.get();
        } catch (RuntimeException e) {
            failure = requireNonNullElse(failure, e);
            throw e;
        }
    }

    @Override
    public void close() {
        NOW.remove();
    }

    /** One table. Its first pass copies nothing. A join comes back for more, and only then is it kept and indexed. */
    final class Reading {
        final RowSource rows;
        private final Map<Integer, Map<Object, List<Row>>> indexes = new HashMap<>();
        private @Nullable List<Row> kept;
        private boolean begun;

        Reading(RowSource rows) {
            this.rows = rows;
        }

        /** @param column -1 for all rows */
        Iterator<Row> find(int column, @Nullable Value wanted) {
            Object value = wanted == null ? null : Conversions.fromH2(wanted, typeOf(column));
            boolean first = !begun;
            begun = true;
            if (column < 0) {
                return first ? streamOf(rows.scan(), false).iterator() : kept().iterator();
            }
            Object key = Values.key(value, typeOf(column));
            if (first) {
                // H2 asks for NULL when the condition is IS NULL.
                return streamOf(value == null ? rows.scan() : rows.find(column, value), false)
                        .filter(row -> keyOf(row, column).equals(key))
                        .iterator();
            }
            return indexes.computeIfAbsent(
                            column, any -> kept().stream().collect(Collectors.groupingBy(row -> keyOf(row, column))))
                    .getOrDefault(key, List.of())
                    .iterator();
        }

        private List<Row> kept() {
            if (kept == null) {
                kept = streamOf(rows.scan(), true).toList();
            }
            return kept;
        }

        private Stream<Row> streamOf(Iterator<IntFunction<@Nullable Object>> source, boolean keeps) {
            return StreamSupport.stream(Spliterators.spliteratorUnknownSize(source, Spliterator.ORDERED), false)
                    .map(values -> {
                        pulse.run();
                        memory.charge(keeps ? ROW_BYTES : 0);
                        return new LazyRow(values, keeps);
                    });
        }

        private Object keyOf(Row row, int column) {
            return Values.key(Conversions.fromH2(row.getValue(column), typeOf(column)), typeOf(column));
        }

        private Type typeOf(int column) {
            return rows.columns().get(column).type();
        }

        /** So that a body is read only if the query looks at it. */
        private final class LazyRow extends DefaultRow {
            private final IntFunction<@Nullable Object> values;
            private final boolean isKept;

            LazyRow(IntFunction<@Nullable Object> values, boolean isKept) {
                super(new Value[rows.columns().size()]);
                this.values = values;
                this.isKept = isKept;
            }

            @Override
            public Value getValue(int column) {
                if (column >= 0 && data[column] == null) {
                    data[column] = guard(() -> {
                        Object value = values.apply(column);
                        memory.charge(isKept ? Values.weight(value) : 0);
                        return Conversions.toH2(value, typeOf(column));
                    });
                }
                return super.getValue(column);
            }
        }
    }
}
