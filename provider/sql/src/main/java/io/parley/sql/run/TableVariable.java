package io.parley.sql.run;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table variable. As in SQL Server, a rollback leaves it alone. */
final class TableVariable implements RowSource {
    private static final String POSITION = "row_position";

    private final String name;
    private final Variables frame;
    private final List<Column> columns = new ArrayList<>();
    private final List<BrokerSqlParser.TableElementContext> definitions = new ArrayList<>();

    /** The keys in use, by the columns of each PRIMARY KEY or UNIQUE. */
    private final Map<List<Integer>, Set<List<Object>>> keys = new HashMap<>();

    private List<List<@Nullable Object>> rows = new ArrayList<>();
    private long generated;

    TableVariable(BrokerSqlParser.DeclareTableContext context, Variables frame) {
        this.name = context.VARIABLE().getText();
        this.frame = frame;
        for (BrokerSqlParser.TableElementContext element : context.tableElement()) {
            if (element.dataType() != null) {
                definitions.add(element);
                columns.add(
                        new Column(Identifiers.of(element.identifier()), Expressions.typeOf(element.dataType(), 1)));
            }
            if (element.dataType() == null
                    || option(columns.size() - 1, each -> each.PRIMARY() != null || each.UNIQUE() != null) != null) {
                keys.put(
                        element.dataType() == null ? indexesOf(element.columnList()) : List.of(columns.size() - 1),
                        new HashSet<>());
            }
        }
        Limits.check(name, columns.size(), 1024, "columns", Errors.LIMIT);
        columns.add(new Column("$" + POSITION, Type.INT));
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Iterator<IntFunction<@Nullable Object>> scan() {
        return IntStream.range(0, rows.size())
                .<IntFunction<@Nullable Object>>mapToObj(row -> column -> column == definitions.size()
                        ? (Object) (long) row
                        : rows.get(row).get(column))
                .iterator();
    }

    @Override
    public LongSupplier counter() {
        return rows::size;
    }

    /** The named columns or, with no list, all that are not generated. */
    List<Integer> indexesOf(BrokerSqlParser.@Nullable ColumnListContext list) {
        return list == null
                ? IntStream.range(0, definitions.size())
                        .filter(i -> identityOf(i) == null)
                        .boxed()
                        .toList()
                : list.identifier().stream().map(this::indexOf).toList();
    }

    void requireWidth(List<Integer> targets, int width) {
        if (targets.size() != width) {
            throw new BrokerException(
                    SqlErrors.COLUMN_COUNT,
                    name + " takes " + targets.size() + " columns here, and is given " + width + ". Match the two.");
        }
    }

    /** A row to add, from values for some of the columns. */
    List<@Nullable Object> rowOf(List<Integer> targets, List<Type> types, List<@Nullable Object> values) {
        List<@Nullable Object> row = new ArrayList<>();
        generated++;
        for (int i = 0; i < definitions.size(); i++) {
            int given = targets.indexOf(i);
            BrokerSqlParser.ColumnOptionContext identity = identityOf(i);
            BrokerSqlParser.ColumnOptionContext fallback = option(i, each -> each.DEFAULT() != null);
            if (given >= 0) {
                row.add(fit(i, values.get(given), types.get(given)));
            } else if (identity != null) {
                List<BigDecimal> steps = identity.NUMBER().stream()
                        .map(number -> new BigDecimal(number.getText()))
                        .toList();
                row.add(fit(
                        i,
                        steps.isEmpty()
                                ? BigDecimal.valueOf(generated)
                                : steps.get(0).add(steps.get(1).multiply(BigDecimal.valueOf(generated - 1))),
                        Type.decimal(38, 0)));
            } else {
                row.add(fit(
                        i,
                        fallback == null
                                ? null
                                : frame.value(
                                        fallback.expression(), columns.get(i).type()),
                        columns.get(i).type()));
            }
        }
        return row;
    }

    /** All or none. */
    int add(List<List<@Nullable Object>> added) {
        change(List.of(), added);
        rows.addAll(added);
        return added.size();
    }

    int insert(BrokerSqlParser.InsertContext context) {
        List<Integer> targets = indexesOf(context.columnList());
        List<List<@Nullable Object>> added = new ArrayList<>();
        for (BrokerSqlParser.ValueRowContext row : context.valueRow()) {
            requireWidth(targets, row.expression().size());
            List<Expression> terms = row.expression().stream().map(frame::term).toList();
            added.add(rowOf(
                    targets,
                    terms.stream().map(term -> term.type).toList(),
                    terms.stream().<@Nullable Object>map(frame::evaluate).toList()));
        }
        if (context.select() != null) {
            Select select = Selects.read(context.select(), frame, new Scope(null));
            requireWidth(targets, select.columns().size());
            try (Memory.Account memory = frame.session.memory.open()) {
                select.list(memory)
                        .forEach(row -> added.add(rowOf(
                                targets,
                                select.columns().stream().map(Column::type).toList(),
                                row)));
            }
        }
        return add(added);
    }

    int update(BrokerSqlParser.UpdateContext context) {
        Select select = matching(
                context.condition(),
                context.change().stream()
                        .map(BrokerSqlParser.ChangeContext::expression)
                        .toList());
        Map<Integer, List<@Nullable Object>> changed = new LinkedHashMap<>();
        try (Memory.Account memory = frame.session.memory.open()) {
            for (List<@Nullable Object> found : select.list(memory)) {
                List<@Nullable Object> row = new ArrayList<>(rows.get(positionOf(found)));
                for (int i = 1; i < found.size(); i++) {
                    int column = indexOf(context.change(i - 1).identifier());
                    row.set(column, fit(column, found.get(i), select.terms.get(i).type));
                }
                changed.put(positionOf(found), row);
            }
        }
        change(changed.keySet().stream().map(rows::get).toList(), List.copyOf(changed.values()));
        changed.forEach(rows::set);
        return changed.size();
    }

    int delete(BrokerSqlParser.DeleteContext context) {
        Select select = matching(context.condition(), List.of());
        select.top = Selects.topOf(context.top(), frame);
        BitSet gone = new BitSet();
        select.stream(found -> gone.set(positionOf(found)));
        change(gone.stream().mapToObj(rows::get).toList(), List.of());
        rows = IntStream.range(0, rows.size())
                .filter(row -> !gone.get(row))
                .mapToObj(rows::get)
                .collect(Collectors.toCollection(ArrayList::new));
        return gone.cardinality();
    }

    private Select matching(
            BrokerSqlParser.@Nullable ConditionContext where, List<BrokerSqlParser.ExpressionContext> values) {
        return Selects.over(this, where, frame, (select, terms) -> {
            select.terms.add(requireNonNull(terms.scope.column(null, POSITION)));
            select.terms.addAll(terms.values(values));
        });
    }

    private static int positionOf(List<@Nullable Object> found) {
        return ((Long) requireNonNull(found.get(0))).intValue();
    }

    /** Checks the keys and the memory, and changes neither if one fails. */
    private void change(List<List<@Nullable Object>> removed, List<List<@Nullable Object>> added) {
        keys.forEach((key, used) -> {
            Set<List<Object>> freed = keysOf(key, removed);
            Set<List<Object>> wanted = keysOf(key, added);
            if (wanted.size() < added.size()
                    || wanted.stream().anyMatch(each -> used.contains(each) && !freed.contains(each))) {
                throw new BrokerException(
                        SqlErrors.DUPLICATE_KEY,
                        name + " would have two rows with the same "
                                + columns.get(key.get(0)).name() + ". Leave one out.");
            }
        });
        frame.memory.charge(weightOf(added) - weightOf(removed));
        keys.forEach((key, used) -> {
            used.removeAll(keysOf(key, removed));
            used.addAll(keysOf(key, added));
        });
    }

    private static long weightOf(List<List<@Nullable Object>> some) {
        return some.stream().mapToLong(Memory::weight).sum();
    }

    private Set<List<Object>> keysOf(List<Integer> key, List<List<@Nullable Object>> some) {
        return some.stream()
                .map(row -> key.stream()
                        .map(column ->
                                Values.key(row.get(column), columns.get(column).type()))
                        .toList())
                .collect(Collectors.toSet());
    }

    private @Nullable Object fit(int column, @Nullable Object value, Type from) {
        Column target = columns.get(column);
        if (value == null && option(column, each -> each.NOT() != null || each.PRIMARY() != null) != null) {
            throw new BrokerException(
                    SqlErrors.NULL_NOT_ALLOWED,
                    "Column " + target.name() + " of " + name + " does not allow NULL. Give it a value.");
        }
        int length = value instanceof String text && target.type().isText()
                ? Values.trimmed(text).length()
                : value instanceof byte[] bytes && target.type().isBinary() ? bytes.length : 0;
        if (length > target.type().length()) {
            throw new BrokerException(
                    SqlErrors.TRUNCATED,
                    "A value of length " + length + " does not fit column " + target.name() + " of " + name
                            + ". Declare it longer.");
        }
        return Casts.cast(value, from, target.type());
    }

    private int indexOf(BrokerSqlParser.IdentifierContext column) {
        return IntStream.range(0, definitions.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(Identifiers.of(column)))
                .findFirst()
                .orElseThrow(() -> new BrokerException(
                        SqlErrors.UNKNOWN_COLUMN, name + " has no column " + Identifiers.of(column) + "."));
    }

    private BrokerSqlParser.@Nullable ColumnOptionContext identityOf(int column) {
        return option(column, each -> each.IDENTITY() != null);
    }

    private BrokerSqlParser.@Nullable ColumnOptionContext option(
            int column, Predicate<BrokerSqlParser.ColumnOptionContext> test) {
        return definitions.get(column).columnOption().stream()
                .filter(test)
                .findFirst()
                .orElse(null);
    }
}
