package io.parley.sql.run;

import io.parley.protocol.Delivery;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import io.parley.sql.view.View;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the columns of a RECEIVE go: to the client, to variables or into a table variable. It is checked before anything is received. */
final class Received {
    private final BrokerSqlParser.ReceiveContext context;
    private final View<Delivery> view;
    private final Variables frame;
    private final Select select;
    private final @Nullable TableVariable table;
    private IntFunction<@Nullable Object> current = column -> null;

    Received(BrokerSqlParser.ReceiveContext context, View<Delivery> view, Variables frame) {
        this.context = context;
        this.view = view;
        this.frame = frame;
        this.select = new Select(frame);
        this.table =
                context.INTO() == null ? null : frame.table(context.VARIABLE().getText());
        Scope scope = new Scope(null);
        List<RowSource.Column> columns = view.columns();
        scope.sources.add(new Scope.Source(
                Identifiers.of(
                        context.qualified().name(context.qualified().name().size() - 1)),
                columns.stream().map(RowSource.Column::name).toList(),
                IntStream.range(0, columns.size())
                        .mapToObj(i -> Expression.of(columns.get(i).type(), List.of(), any -> current.apply(i)))
                        .toList()));
        Selects.project(context.selectItem(), new Expressions(frame, scope), select);
        if (table != null) {
            table.requireWidth(table.indexesOf(null), select.terms.size());
        }
    }

    long deliver(List<Delivery> messages) {
        TableVariable target = table;
        if (context.selectItem(0).assign() != null) {
            messages.forEach(this::assign);
        } else if (target == null) {
            ResultRows.send(
                    select.columns(), sink -> messages.forEach(message -> sink.accept(rowOf(message))), frame.session);
        } else {
            List<Type> types = select.terms.stream().map(term -> term.type).toList();
            messages.forEach(
                    message -> target.add(List.of(target.rowOf(target.indexesOf(null), types, rowOf(message)))));
        }
        return messages.size();
    }

    private void assign(Delivery message) {
        current = view.valuesOf(message);
        for (int i = 0; i < select.terms.size(); i++) {
            frame.variable(context.selectItem(i).VARIABLE().getText())
                    .set(frame.evaluate(select.terms.get(i)), select.terms.get(i).type);
        }
    }

    private List<@Nullable Object> rowOf(Delivery message) {
        current = view.valuesOf(message);
        return select.terms.stream().<@Nullable Object>map(frame::evaluate).toList();
    }
}
