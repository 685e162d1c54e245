package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Memory;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The variables of one batch, or of the text of one EXEC. */
final class Variables implements AutoCloseable {
    final Session session;
    final Memory.Account memory;
    final int level;
    final Map<String, TableVariable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Cursor variables, and LOCAL cursors. */
    final Map<String, Cursor> cursors = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** How deep the syntax of this batch and its callers goes. */
    int depth;

    /** Numbers the tables of queries. */
    int aliases;

    private final Map<String, Variable> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    final class Variable {
        final Type type;

        @Nullable
        Object value;

        private Variable(Type type) {
            this.type = type;
        }

        void set(@Nullable Object given, Type from) {
            Object next = Casts.cast(given, from, type);
            memory.charge(Values.weight(next) - Values.weight(value));
            value = next;
        }
    }

    Variables(Session session, @Nullable Variables caller) {
        this.session = session;
        this.memory = session.memory.open();
        this.level = caller == null ? 0 : caller.level + 1;
        this.depth = caller == null ? 0 : caller.depth;
    }

    Variable declare(String name, Type type) {
        return variables.computeIfAbsent(name, any -> new Variable(type));
    }

    Set<String> names() {
        return variables.keySet();
    }

    Variable variable(String name) {
        return require(variables, name, "a variable with a value");
    }

    TableVariable table(String name) {
        return require(tables, name, "a table variable");
    }

    private static <T> T require(Map<String, T> named, String name, String what) {
        T found = named.get(name);
        if (found == null) {
            throw new BrokerException(SqlErrors.UNDECLARED, name + " is not " + what + ". DECLARE it as one.");
        }
        return found;
    }

    Expression term(ParserRuleContext context) {
        return new Expressions(this, new Scope(null)).value(context);
    }

    /** The value of an expression or operand, as this type. */
    @Nullable
    Object value(ParserRuleContext context, Type type) {
        return evaluate(term(context).as(type));
    }

    @Nullable
    Object evaluate(Expression term) {
        return evaluate(term, Map.of());
    }

    /** @param known values that a query has already worked out */
    @Nullable
    Object evaluate(Expression term, Map<Expression, @Nullable Object> known) {
        if (known.containsKey(term)) {
            return known.get(term);
        } else if (term.rule != null) {
            return term.rule.apply(index -> evaluate(term.arguments.get(index), known));
        }
        List<@Nullable Object> answer = new ArrayList<>();
        QueryWriter.run(this, sql -> "SELECT " + sql.of(term), List.of(term.type), answer::addAll);
        return answer.get(0);
    }

    @Override
    public void close() {
        cursors.values().forEach(Cursor::close);
        memory.close();
    }
}
