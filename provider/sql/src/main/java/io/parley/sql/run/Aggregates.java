package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import java.util.List;
import java.util.Set;

/** Aggregate and window functions, which are H2's work. */
final class Aggregates {
    private static final Set<String> RANKS = Set.of("ROW_NUMBER", "RANK", "DENSE_RANK");
    private static final Set<String> AGGREGATES =
            Set.of("COUNT", "COUNT_BIG", "SUM", "AVG", "MIN", "MAX", "STRING_AGG");

    private Aggregates() {}

    static boolean has(String name) {
        return RANKS.contains(name) || AGGREGATES.contains(name);
    }

    static Expression call(String name, BrokerSqlParser.FunctionContext context, Expressions terms) {
        Scope scope = terms.scope;
        boolean windowed = context.OVER() != null;
        if (!scope.allowsAggregates || (RANKS.contains(name) && !windowed)) {
            throw new BrokerException(
                    SqlErrors.MISPLACED_AGGREGATE,
                    name + " belongs in a query's columns, HAVING or ORDER BY"
                            + (RANKS.contains(name) ? ", with OVER." : "."));
        }
        Functions.requireCount(
                name,
                context.condition().size() + (context.star != null && name.startsWith("COUNT") ? 1 : 0),
                RANKS.contains(name) ? 0 : name.equals("STRING_AGG") ? 2 : 1,
                0);
        scope.aggregates = true;
        scope.allowsAggregates = windowed;
        List<Expression> arguments = terms.values(context.condition());
        List<Expression> partition = terms.values(context.expression());
        List<Select.Order> order = context.orderBy() == null
                ? List.of()
                : context.orderBy().orderItem().stream()
                        .map(item -> new Select.Order(terms.value(item.expression()), item.DESC() != null))
                        .toList();
        scope.allowsAggregates = true;
        if (name.equals("STRING_AGG")) {
            Type text = Expression.commonType(arguments).isNational() ? Type.NVARCHAR : Type.VARCHAR;
            Expression separator = arguments.get(1).as(text);
            return Expression.strict(
                    text,
                    List.of(
                            joined(
                                    Operators.arithmetic(
                                            '+', separator, arguments.get(0).as(text)),
                                    order),
                            separator),
                    both -> ((String) both.get(0)).substring(((String) both.get(1)).length()));
        }
        Type type = typeOf(name, arguments);
        Expression call = Expression.relational(
                type,
                true,
                sql -> name.replace("_BIG", "") + "(" + (context.DISTINCT() == null ? "" : "DISTINCT ")
                        + (context.star == null ? sql.list(arguments) : "*") + ")"
                        + (windowed
                                ? " OVER (" + (partition.isEmpty() ? "" : "PARTITION BY " + sql.list(partition))
                                        + Select.orderBy(order, sql::kept) + ")"
                                : ""));
        return name.equals("AVG") && type.isInteger()
                ? call.withForm(sql -> QueryWriter.cast("TRUNC(" + sql.of(call) + ")", type))
                : call;
    }

    /** The texts of a group's rows, one after another. */
    static Expression joined(Expression text, List<Select.Order> order) {
        return Expression.relational(
                text.type,
                true,
                sql -> QueryWriter.cast(
                        "LISTAGG(" + sql.kept(text) + ", '')"
                                + (order.isEmpty() ? "" : " WITHIN GROUP (" + Select.orderBy(order, sql::of) + ")"),
                        text.type));
    }

    private static Type typeOf(String name, List<Expression> arguments) {
        if (name.equals("MIN") || name.equals("MAX")) {
            return arguments.get(0).type;
        } else if (!name.equals("SUM") && !name.equals("AVG")) {
            return name.equals("COUNT") ? Type.INT : Type.BIGINT;
        }
        Type type = arguments.get(0).type;
        if (!type.isNumber()) {
            throw new BrokerException(
                    SqlErrors.BAD_OPERAND, name + " does not work on " + type + ". CAST the value to a number.");
        }
        return type.isInteger()
                ? Type.BIGINT
                : type.equals(Type.FLOAT) ? type : Type.decimal(38, Math.max(type.scale(), name.equals("AVG") ? 6 : 0));
    }
}
