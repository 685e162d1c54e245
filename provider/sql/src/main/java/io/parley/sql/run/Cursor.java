package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.BrokerSqlLexer;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.value.Memory;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cursor. It holds the rows that its query gave when it was opened. */
final class Cursor {
    private final BrokerSqlParser.SelectContext query;
    private final Variables frame;
    private List<RowSource.Column> columns = List.of();
    private List<List<@Nullable Object>> rows = List.of();
    private Memory.@Nullable Account memory;
    private int position;

    private Cursor(BrokerSqlParser.SelectContext query, Variables frame) {
        this.query = query;
        this.frame = frame;
    }

    static void declare(BrokerSqlParser.DeclareCursorContext context, Variables frame) {
        boolean local = context.VARIABLE() != null
                || context.WORD().stream().anyMatch(word -> word.getText().equalsIgnoreCase("LOCAL"));
        Map<String, Cursor> home = local ? frame.cursors : frame.session.cursors;
        String name = context.VARIABLE() == null
                ? Identifiers.of(context.identifier())
                : context.VARIABLE().getText();
        Limits.check("The session", home.size() + 1L, 1000, "cursors", Errors.LIMIT);
        if (context.VARIABLE() == null && home.containsKey(name)) {
            throw misuse(name, "exists already. DEALLOCATE it first.");
        }
        Cursor before = home.put(name, new Cursor(context.select(), frame));
        if (before != null) {
            before.close();
        }
    }

    /** As CURSOR_STATUS gives it. */
    static int statusOf(String name, Variables frame) {
        Cursor cursor = homeOf(name, frame).get(name);
        return cursor == null ? -3 : cursor.memory == null ? -1 : Math.min(1, cursor.rows.size());
    }

    static void use(BrokerSqlParser.UseCursorContext context, Variables frame) {
        String name = Identifiers.of(context.cursor());
        Cursor cursor = require(name, frame);
        int verb = context.verb.getType();
        if (verb != BrokerSqlLexer.DEALLOCATE && (verb == BrokerSqlLexer.OPEN) == (cursor.memory != null)) {
            throw misuse(name, cursor.memory == null ? "is not open." : "is open already. CLOSE it first.");
        }
        cursor.close();
        if (verb == BrokerSqlLexer.OPEN) {
            cursor.open();
        } else if (verb == BrokerSqlLexer.DEALLOCATE) {
            homeOf(name, frame).remove(name);
        }
    }

    /** Returns how many rows it fetched. */
    static int fetch(BrokerSqlParser.FetchContext context, Variables frame) {
        String name = Identifiers.of(context.cursor());
        Cursor cursor = require(name, frame);
        frame.session.fetchStatus = -1;
        if (cursor.memory == null) {
            throw misuse(name, "is not open. OPEN it first.");
        } else if (context.INTO() != null && context.VARIABLE().size() != cursor.columns.size()) {
            throw misuse(name, "has " + cursor.columns.size() + " columns. Give INTO as many variables.");
        }
        List<List<@Nullable Object>> found =
                cursor.move(context.direction == null ? BrokerSqlLexer.NEXT : context.direction.getType());
        if (context.INTO() == null) {
            ResultRows.send(cursor.columns, found::forEach, frame.session);
        }
        for (int i = 0; i < context.VARIABLE().size() && !found.isEmpty(); i++) {
            frame.variable(context.VARIABLE(i).getText())
                    .set(found.get(0).get(i), cursor.columns.get(i).type());
        }
        frame.session.fetchStatus = found.size() - 1;
        return found.size();
    }

    void close() {
        if (memory != null) {
            memory.close();
        }
        memory = null;
        rows = List.of();
    }

    private void open() {
        frame.aliases = 0;
        Select select = Selects.read(query, frame, new Scope(null));
        Memory.Account account = frame.session.memory.open();
        try {
            rows = select.list(account);
        } catch (RuntimeException e) {
            account.close();
            throw e;
        }
        memory = account;
        columns = select.columns();
        position = -1;
    }

    private List<List<@Nullable Object>> move(int direction) {
        position = switch (direction) {
            case BrokerSqlLexer.FIRST -> 0;
            case BrokerSqlLexer.LAST -> rows.size() - 1;
            case BrokerSqlLexer.PRIOR -> Math.max(-1, position - 1);
            default -> Math.min(rows.size(), position + 1);
        };
        return position < 0 || position >= rows.size() ? List.of() : List.of(rows.get(position));
    }

    private static Map<String, Cursor> homeOf(String name, Variables frame) {
        return frame.cursors.containsKey(name) ? frame.cursors : frame.session.cursors;
    }

    private static Cursor require(String name, Variables frame) {
        Cursor cursor = homeOf(name, frame).get(name);
        if (cursor == null) {
            throw misuse(name, "does not exist. DECLARE it first.");
        }
        return cursor;
    }

    private static BrokerException misuse(String name, String why) {
        return new BrokerException(SqlErrors.CURSOR_STATE, "The cursor " + name + " " + why);
    }
}
