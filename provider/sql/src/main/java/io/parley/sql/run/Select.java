package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query, with its names looked up. */
final class Select {
    final Variables frame;
    final List<String> names = new ArrayList<>();
    final List<Expression> terms = new ArrayList<>();
    final List<Expression> groups = new ArrayList<>();
    final List<Order> order = new ArrayList<>();

    /** The queries that UNION, EXCEPT or INTERSECT join to this one, each with that word. */
    final List<Map.Entry<String, Select>> others = new ArrayList<>();

    Expression.@Nullable Form from;

    @Nullable
    Expression where;

    @Nullable
    Expression having;

    @Nullable
    Expression top;

    @Nullable
    Expression offset;

    @Nullable
    ForXml xml;

    boolean distinct;
    boolean aggregates;
    boolean correlated;

    record Order(Expression term, boolean descending) {}

    Select(Variables frame) {
        this.frame = frame;
    }

    static String orderBy(List<Order> order, Function<Expression, String> writer) {
        return order.isEmpty()
                ? ""
                : order.stream()
                        .map(each -> writer.apply(each.term) + (each.descending ? " DESC" : ""))
                        .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }

    List<RowSource.Column> columns() {
        return xml != null
                ? List.of(new RowSource.Column("", xml.type()))
                : IntStream.range(0, terms.size())
                        .mapToObj(i -> new RowSource.Column(names.get(i), terms.get(i).type))
                        .toList();
    }

    /** The sink must not run another query. */
    void stream(Consumer<List<@Nullable Object>> sink) {
        if (xml == null) {
            stream(terms, sink);
        } else {
            sink.accept(Collections.singletonList(toXml(xml)));
        }
    }

    /** Its rows, charged to the account. */
    List<List<@Nullable Object>> list(Memory.Account memory) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        stream(row -> {
            memory.charge(row);
            rows.add(row);
        });
        return rows;
    }

    /** With other columns than its own. */
    void stream(List<Expression> columns, Consumer<List<@Nullable Object>> sink) {
        if (from != null || aggregates || !others.isEmpty() || top != null || having != null) {
            boolean counted = distinct && others.isEmpty();
            QueryWriter.run(
                    frame,
                    sql -> write(sql, columns, counted ? () -> ", " + sql.keptOnce(columns) : null, !order.isEmpty()),
                    columns.stream().map(column -> column.type).toList(),
                    sink);
        } else if (where == null || Objects.equals(frame.evaluate(where), true)) {
            List<@Nullable Object> row = new ArrayList<>();
            columns.forEach(column -> row.add(frame.evaluate(column)));
            sink.accept(row);
        }
    }

    Expression asValue() {
        ForXml form = xml;
        if (form == null) {
            return Expression.relational(
                    only().type, correlated, sql -> "(" + write(sql, terms, null, !order.isEmpty()) + ")");
        } else if (!correlated) {
            return Expression.of(form.type(), List.of(), any -> toXml(form));
        } else if (distinct || aggregates || top != null || !groups.isEmpty() || !others.isEmpty()) {
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "A FOR XML that uses an outer column can have only WHERE and ORDER BY. Use STRING_AGG, or a table variable.");
        }
        Expression joined = Aggregates.joined(Expression.of(Type.NVARCHAR, terms, form::row), order);
        return Expression.strict(
                form.type(),
                List.of(Expression.relational(
                        Type.NVARCHAR, true, sql -> "(SELECT " + sql.of(joined) + body(sql) + ")")),
                rows -> form.whole((String) rows.get(0)));
    }

    Expression exists() {
        return Expression.relational(
                Type.CONDITION,
                correlated,
                sql -> "EXISTS ("
                        + write(
                                sql,
                                aggregates || !others.isEmpty() ? terms : List.of(Expression.constant(1L, Type.INT)),
                                null,
                                false)
                        + ")");
    }

    Expression contains(Expression value) {
        List<Expression> both = Operators.comparable(List.of(value, only()));
        if (!others.isEmpty()) {
            others.forEach(other -> other.getValue().terms.replaceAll(term -> term.as(both.get(1).type)));
        }
        return Expression.relational(
                Type.CONDITION,
                correlated || value.varies,
                sql -> "(" + sql.of(both.get(0)) + " IN (" + write(sql, both.subList(1, 2), null, true) + "))");
    }

    /** As a table in another query's FROM. */
    String asTable(QueryWriter sql) {
        return "(" + (xml == null ? write(sql, terms, null, true) : "SELECT " + sql.of(asValue()) + " AS C0") + ")";
    }

    private Expression only() {
        if (terms.size() != 1 || xml != null) {
            throw new BrokerException(
                    SqlErrors.NOT_ONE_COLUMN,
                    "This subquery must have one column, and has " + terms.size() + ". Name the one that you need.");
        }
        return terms.get(0);
    }

    private @Nullable String toXml(ForXml form) {
        StringBuilder text = new StringBuilder();
        AtomicBoolean any = new AtomicBoolean();
        stream(terms, row -> {
            any.set(true);
            Values.requireSize(text.append(form.row(row::get)).length());
        });
        return any.get() ? form.whole(text.toString()) : null;
    }

    /**
     * @param counter a last column that counts what DISTINCT keeps
     * @param kept whether H2 keeps all the rows in memory
     */
    private String write(QueryWriter sql, List<Expression> columns, @Nullable Supplier<String> counter, boolean kept) {
        boolean charged = counter == null && (kept || distinct || !others.isEmpty());
        StringBuilder text =
                new StringBuilder(others.isEmpty() ? "" : "(").append(distinct ? "SELECT DISTINCT " : "SELECT ");
        for (int i = 0; i < columns.size(); i++) {
            text.append(i == 0 ? "" : ", ")
                    .append(charged ? sql.kept(columns.get(i)) : sql.of(columns.get(i)))
                    .append(" AS C")
                    .append(i);
        }
        text.append(counter == null ? "" : counter.get()).append(body(sql));
        String limit = top == null ? "" : " FETCH FIRST " + count(top) + " ROWS ONLY";
        if (!others.isEmpty()) {
            // TOP belongs to its own SELECT, and FETCH to the whole.
            text.append(offset == null ? limit : "").append(')');
            others.forEach(other -> text.append(' ')
                    .append(other.getKey())
                    .append(" (")
                    .append(other.getValue().write(sql, other.getValue().terms, null, true))
                    .append(')'));
            limit = offset == null ? "" : limit;
        }
        text.append(orderBy(
                order,
                term -> columns.contains(term)
                        ? Integer.toString(columns.indexOf(term) + 1)
                        : // Bare, H2 would take a column for the result of the same name.
                        others.isEmpty()
                                ? QueryWriter.cast(sql.of(term), term.type)
                                : Integer.toString(terms.indexOf(term) + 1)));
        return text + (offset == null ? "" : " OFFSET " + count(offset) + " ROWS") + limit;
    }

    private String body(QueryWriter sql) {
        return (from == null ? "" : " FROM " + from.write(sql))
                + (where == null ? "" : " WHERE " + sql.of(where))
                + (groups.isEmpty() ? "" : " GROUP BY " + sql.list(groups) + ", " + sql.keptOnce(groups))
                + (having == null ? "" : " HAVING " + sql.of(having));
    }

    private long count(Expression term) {
        return count(frame, term);
    }

    static long count(Variables frame, Expression term) {
        if (term.varies || !(frame.evaluate(term.as(Type.BIGINT)) instanceof Long count) || count < 0) {
            throw new BrokerException(
                    SqlErrors.BAD_TOP,
                    "TOP, OFFSET and FETCH need a number of 0 or more that is the same for all rows.");
        }
        return count;
    }
}
