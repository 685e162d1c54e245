package io.parley.sql.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Listing;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.view.Inspector;
import io.parley.sql.view.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a SELECT, and finds its tables. */
final class Selects {
    private static final int MAX_SOURCES = 256;

    private final Variables frame;
    private final Scope scope;
    private final Expressions terms;
    private final Select select;
    private final List<RowSource> tables = new ArrayList<>();

    private Selects(Variables frame, Scope outer) {
        this.frame = frame;
        this.scope = new Scope(outer);
        this.terms = new Expressions(frame, scope);
        this.select = new Select(frame);
    }

    static Select read(BrokerSqlParser.SelectContext context, Variables frame, Scope around) {
        Scope outer = new Scope(around);
        context.prelude().forEach(prelude -> readPrelude(prelude, frame, outer));
        Selects first = new Selects(frame, outer);
        Select select = first.core(context.selectCore(0));
        for (int i = 1; i < context.selectCore().size(); i++) {
            BrokerSqlParser.CombinerContext word = context.combiner(i - 1);
            select.others.add(Map.entry(
                    word.ALL() == null ? word.getText().toUpperCase(Locale.ROOT) : "UNION ALL",
                    new Selects(frame, outer).core(context.selectCore(i))));
        }
        unite(select);
        if (context.orderBy() != null) {
            first.order(context.orderBy(), context.selectCore(0));
        }
        if (context.offset != null) {
            select.offset = frame.term(context.offset);
            select.top = context.count == null ? null : frame.term(context.count);
        }
        if (context.forXml() != null) {
            select.xml = new ForXml(context.forXml(), select.columns(), first.scope);
        }
        select.aggregates = first.scope.aggregates;
        select.correlated = outer.correlated;
        return select;
    }

    /** The rows of a table variable that pass a condition. The caller adds the columns. */
    static Select over(
            TableVariable table,
            BrokerSqlParser.@Nullable ConditionContext where,
            Variables frame,
            BiConsumer<Select, Expressions> columns) {
        Selects reader = new Selects(frame, new Scope(null));
        reader.select.from = reader.table("", table);
        reader.select.where = where == null ? null : reader.terms.condition(where);
        columns.accept(reader.select, reader.terms);
        return reader.select;
    }

    /** Adds the columns of a select list or a RECEIVE. */
    static void project(List<BrokerSqlParser.SelectItemContext> items, Expressions terms, Select select) {
        for (BrokerSqlParser.SelectItemContext item : items) {
            if (item.star != null) {
                star(item.identifier() == null ? null : Identifiers.of(item.identifier()), terms.scope, select);
                continue;
            }
            Expression term = terms.value(item.expression());
            select.terms.add(
                    item.assign() == null ? term : assigned(item.VARIABLE().getText(), item.assign(), term, terms));
            select.names.add(
                    item.alias() != null
                            ? Identifiers.of(item.alias())
                            : item.expression() instanceof BrokerSqlParser.ColumnContext column
                                    ? Identifiers.of(column.identifier(
                                            column.identifier().size() - 1))
                                    : "");
        }
    }

    /** What {@code @v = term} or {@code @v += term} gives the variable. */
    static Expression assigned(
            String variable, BrokerSqlParser.AssignContext assign, Expression term, Expressions terms) {
        return assign.getText().equals("=")
                ? term
                : Operators.arithmetic(assign.getText().charAt(0), terms.variable(variable), term);
    }

    private static void star(@Nullable String alias, Scope scope, Select select) {
        List<Scope.Source> sources = scope.sources.stream()
                .filter(source -> alias == null || alias.equalsIgnoreCase(source.alias()))
                .toList();
        if (sources.isEmpty()) {
            throw new BrokerException(
                    SqlErrors.UNKNOWN_COLUMN,
                    "* needs a FROM" + (alias == null ? "." : " with a table called " + alias + "."));
        }
        for (Scope.Source source : sources) {
            for (int i = 0; i < source.names().size(); i++) {
                if (!Scope.isExtra(source.names().get(i))) {
                    select.names.add(source.names().get(i));
                    select.terms.add(source.terms().get(i));
                }
            }
        }
    }

    private static void readPrelude(BrokerSqlParser.PreludeContext prelude, Variables frame, Scope scope) {
        prelude.namespace()
                .forEach(each -> scope.namespaces.put(
                        each.identifier() == null ? "" : Identifiers.of(each.identifier()),
                        Identifiers.string(each.STRING())));
        if (prelude.select() != null) {
            Scope before = new Scope(null);
            before.named.putAll(scope.named);
            before.namespaces.putAll(scope.namespaces);
            scope.named.put(
                    Identifiers.of(prelude.identifier()),
                    () -> renamed(read(prelude.select(), frame, before), prelude.columnList()));
        }
    }

    private static Select renamed(Select select, BrokerSqlParser.@Nullable ColumnListContext names) {
        for (int i = 0; names != null && i < Math.min(names.identifier().size(), select.names.size()); i++) {
            select.names.set(i, Identifiers.of(names.identifier(i)));
        }
        return select;
    }

    private static void unite(Select select) {
        List<Select> all = Stream.concat(
                        Stream.of(select), select.others.stream().map(Map.Entry::getValue))
                .toList();
        if (all.stream().anyMatch(each -> each.terms.size() != select.terms.size())) {
            throw new BrokerException(
                    SqlErrors.UNEVEN_UNION,
                    "The queries of a UNION, EXCEPT or INTERSECT need the same number of columns.");
        }
        for (int i = 0; i < select.terms.size(); i++) {
            int column = i;
            Type type = Expression.commonType(
                    all.stream().map(each -> each.terms.get(column)).toList());
            all.forEach(each -> each.terms.set(column, each.terms.get(column).as(type)));
        }
    }

    private Select core(BrokerSqlParser.SelectCoreContext context) {
        if (context.source() != null) {
            List<Expression.Form> from = new ArrayList<>(List.of(source(context.source())));
            context.join().forEach(join -> from.add(join(join)));
            select.from = sql -> from.stream().map(part -> part.write(sql)).collect(Collectors.joining());
        }
        select.where = context.where == null ? null : terms.condition(context.where);
        for (BrokerSqlParser.ExpressionContext key : context.expression()) {
            Expression term = terms.value(key);
            select.groups.add(term);
            if (!(key instanceof BrokerSqlParser.ColumnContext)) {
                // H2 knows a grouped expression by its text, and no two calls back have the same.
                scope.groups.put(
                        key.getText(),
                        Expression.relational(term.type, true, sql -> "ANY_VALUE(" + sql.of(term) + ")"));
            }
        }
        scope.allowsAggregates = true;
        project(context.selectItem(), terms, select);
        select.having = context.having == null ? null : terms.condition(context.having);
        select.distinct = context.DISTINCT() != null;
        select.top = topOf(context.top(), frame);
        return select;
    }

    static @Nullable Expression topOf(BrokerSqlParser.@Nullable TopContext top, Variables frame) {
        return top == null
                ? null
                : top.NUMBER() == null
                        ? frame.term(top.expression())
                        : Expression.constant(top.NUMBER().getText(), Type.VARCHAR);
    }

    private void order(BrokerSqlParser.OrderByContext context, BrokerSqlParser.SelectCoreContext core) {
        // The usual way to ask for OFFSET without an order.
        if (context.getText().equalsIgnoreCase("ORDERBY(SELECTNULL)")) {
            return;
        }
        for (BrokerSqlParser.OrderItemContext item : context.orderItem()) {
            select.order.add(new Select.Order(orderTerm(item.expression(), core), item.DESC() != null));
        }
        // A queue comes in its own order, so that TOP need not read it all.
        String natural =
                tables.size() == 1 && scope.sources.size() == 1 ? tables.get(0).order() : null;
        if (natural != null
                && select.order.equals(List.of(new Select.Order(requireNonNull(scope.column(null, natural)), false)))
                && select.groups.isEmpty()
                && select.others.isEmpty()
                && !select.distinct
                && !scope.aggregates) {
            select.order.clear();
        }
    }

    private Expression orderTerm(BrokerSqlParser.ExpressionContext key, BrokerSqlParser.SelectCoreContext core) {
        String text = key.getText();
        if (text.matches("\\d+")) {
            if (text.length() > 4 || Integer.parseInt(text) < 1 || Integer.parseInt(text) > select.terms.size()) {
                throw new BrokerException(
                        SqlErrors.BAD_ORDER_POSITION,
                        "ORDER BY " + text + " names no column: there are " + select.terms.size() + ".");
            }
            return select.terms.get(Integer.parseInt(text) - 1);
        }
        boolean aligned = core.selectItem().stream().allMatch(item -> item.star == null && item.assign() == null);
        for (int i = 0; i < select.terms.size(); i++) {
            if ((key instanceof BrokerSqlParser.ColumnContext
                            && key.getChildCount() == 1
                            && select.names.get(i).equalsIgnoreCase(Identifiers.of(key))
                            && core.selectItem(0).assign() == null)
                    || (aligned && core.selectItem(i).expression().getText().equalsIgnoreCase(text))) {
                return select.terms.get(i);
            }
        }
        if (!select.others.isEmpty()) {
            throw new BrokerException(
                    SqlErrors.UNKNOWN_COLUMN,
                    "After a UNION, ORDER BY can name only the result's columns, and " + text + " is none.");
        }
        return terms.value(key);
    }

    private Expression.Form join(BrokerSqlParser.JoinContext context) {
        Expression.Form table = source(context.source());
        Expression on = context.condition() == null ? null : terms.condition(context.condition());
        String kind =
                on == null ? " CROSS" : context.LEFT() != null ? " LEFT" : context.RIGHT() != null ? " RIGHT" : "";
        return sql -> kind + " JOIN " + table.write(sql) + (on == null ? "" : " ON " + sql.of(on));
    }

    private Expression.Form source(BrokerSqlParser.SourceContext context) {
        String alias = context.identifier() == null ? null : Identifiers.of(context.identifier());
        if (context.VARIABLE() != null) {
            return table(
                    requireNonNullElse(alias, ""),
                    frame.table(context.VARIABLE().getText()));
        }
        List<String> parts = context.qualified() == null ? List.of("") : Identifiers.parts(context.qualified(), 3);
        String name = parts.get(parts.size() - 1);
        Supplier<Select> named = parts.size() == 1 ? scope.named.get(name) : null;
        if (context.select() == null && named == null) {
            return table(requireNonNullElse(alias, name), rowsOf(parts));
        }
        Scope apart = new Scope(null);
        apart.named.putAll(scope.named);
        apart.namespaces.putAll(scope.namespaces);
        Select inner =
                renamed(named == null ? read(context.select(), frame, apart) : named.get(), context.columnList());
        String table = add(requireNonNullElse(alias, name), inner.columns(), false);
        return sql -> inner.asTable(sql) + table;
    }

    private RowSource rowsOf(List<String> parts) {
        String name = parts.get(parts.size() - 1);
        String schema = parts.size() == 1 ? "" : parts.get(parts.size() - 2);
        Inspector in = parts.size() == 3 ? frame.session.inspector().in(parts.get(0)) : frame.session.inspector();
        RowSource view = schema.equalsIgnoreCase("sys") || name.matches("(?i)sys[a-z]+") ? Views.find(name, in) : null;
        if (view == null && schema.equalsIgnoreCase("sys")) {
            throw new BrokerException(
                    Errors.OBJECT_NOT_FOUND,
                    "Parley has no view sys." + name + "." + NearMiss.hint(name, Views.names()));
        }
        if (view == null && frame.session.work.count() == 0) {
            requireQueue(Identifiers.inSchema(List.of(schema, name)), in, parts);
        }
        return view == null ? Views.queue(Identifiers.inSchema(List.of(schema, name)), in) : view;
    }

    /** Before any column is looked up, so that a table of the user's is not taken for a queue that lacks its columns. */
    private void requireQueue(String queue, Inspector in, List<String> parts) {
        try {
            in.list(new Listing.MessageCount(parts.size() == 3 ? parts.get(0) : frame.session.database, queue));
        } catch (BrokerException e) {
            throw e.number() != Errors.OBJECT_NOT_FOUND
                    ? e
                    : new BrokerException(
                            e.number(),
                            e.getMessage() + " If it is a table: Parley has none, so read it from Java, with JDBC.");
        }
    }

    private Expression.Form table(String alias, RowSource rows) {
        tables.add(rows);
        String table = add(alias, rows.columns(), !(rows instanceof TableVariable));
        return sql -> sql.table(rows) + table;
    }

    /** Returns its alias for H2. */
    private String add(String alias, List<RowSource.Column> columns, boolean ofView) {
        Limits.check("The statement", ++frame.aliases, MAX_SOURCES, "tables", Errors.LIMIT);
        String table = " T" + frame.aliases;
        List<Expression> all = new ArrayList<>();
        for (RowSource.Column column : columns) {
            String text = table + ".C" + all.size();
            Expression term = Expression.relational(column.type(), true, sql -> text);
            term.isPlainColumn = ofView;
            all.add(term);
        }
        scope.sources.add(new Scope.Source(
                alias, columns.stream().map(RowSource.Column::name).toList(), all));
        return table;
    }
}
