package io.parley.sql.run;

import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Dates;
import io.parley.sql.value.Like;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Type.Family;
import io.parley.sql.value.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Arithmetic, comparison and logic. */
final class Operators {
    private Operators() {}

    static Expression arithmetic(char operator, Expression left, Expression right) {
        Type type = Type.common(left.type, right.type);
        if (type.family() == Family.NULL) {
            return left;
        } else if (operator == '+' && (type.isText() || type.isBinary())) {
            Type whole = type.isText() ? type.asText() : Type.VARBINARY;
            return Expression.strict(whole, Expression.all(List.of(left, right), whole), Operators::concatenate);
        } else if (type.family() == Family.DATETIME && (operator == '+' || operator == '-')) {
            return Expression.strict(
                    type,
                    Expression.all(List.of(left, right), type),
                    both -> Dates.add(
                            (LocalDateTime) both.get(0),
                            "ms",
                            (operator == '+' ? 1 : -1)
                                    * Dates.difference("ms", Dates.ZERO, (LocalDateTime) both.get(1))));
        } else if (type.isInteger()) {
            return Expression.strict(
                    type,
                    Expression.all(List.of(left, right), type),
                    both -> Casts.requireRange(whole(operator, (Long) both.get(0), (Long) both.get(1)), type));
        } else if (!type.isNumber() || "&|^".indexOf(operator) >= 0) {
            throw new BrokerException(
                    SqlErrors.BAD_OPERAND,
                    "The operator " + operator + " does not work on " + type + ". CAST the value first.");
        } else if (type.family() == Family.FLOAT) {
            return Expression.strict(
                    type,
                    Expression.all(List.of(left, right), type),
                    both -> Casts.requireFinite(
                            decimal(operator, BigDecimal.valueOf((Double) both.get(0)), BigDecimal.valueOf((Double)
                                            both.get(1)))
                                    .doubleValue()));
        }
        int scale = operator == '*'
                ? left.type.scale() + right.type.scale()
                : operator == '/'
                        ? Math.max(
                                6,
                                left.type.scale()
                                        + 1
                                        + (right.type.family() == Family.DECIMAL ? right.type.length() : 1))
                        : type.scale();
        Type result = Type.decimal(38, Math.min(scale, Math.max(18, type.scale())));
        return Expression.strict(
                result,
                Expression.all(List.of(left, right), Type.decimal(38, type.scale())),
                both -> Casts.convert(
                        decimal(operator, (BigDecimal) both.get(0), (BigDecimal) both.get(1)),
                        result,
                        result,
                        Casts.NO_STYLE));
    }

    private static Object concatenate(List<Object> both) {
        if (both.get(0) instanceof String first) {
            Values.requireSize((long) first.length() + ((String) both.get(1)).length());
            return first + both.get(1);
        }
        Values.requireSize((long) ((byte[]) both.get(0)).length + ((byte[]) both.get(1)).length);
        return Values.concat((byte[]) both.get(0), (byte[]) both.get(1));
    }

    private static long whole(char operator, long a, long b) {
        requireDivisor(operator, b == 0);
        try {
            return switch (operator) {
                case '+' -> Math.addExact(a, b);
                case '-' -> Math.subtractExact(a, b);
                case '*' -> Math.multiplyExact(a, b);
                case '/' -> b == -1 ? Math.negateExact(a) : a / b;
                case '%' -> a % b;
                case '&' -> a & b;
                case '|' -> a | b;
                default -> a ^ b;
            };
        } catch (ArithmeticException e) {
            throw Casts.overflow(Type.BIGINT);
        }
    }

    private static BigDecimal decimal(char operator, BigDecimal a, BigDecimal b) {
        requireDivisor(operator, b.signum() == 0);
        return switch (operator) {
            case '+' -> a.add(b);
            case '-' -> a.subtract(b);
            case '*' -> a.multiply(b);
            case '/' -> a.divide(b, MathContext.DECIMAL128);
            default -> a.remainder(b);
        };
    }

    private static void requireDivisor(char operator, boolean zero) {
        if (zero && (operator == '/' || operator == '%')) {
            throw new BrokerException(
                    SqlErrors.DIVISION_BY_ZERO, "Divide by zero error encountered. Guard the divisor with NULLIF.");
        }
    }

    /** The terms in the one type in which they compare. */
    static List<Expression> comparable(List<Expression> terms) {
        Type common = Expression.commonType(terms);
        Type type = common.isText() ? common.asText() : common;
        return terms.stream()
                .map(term -> {
                    Expression cast = term.as(type);
                    return !type.isText() || (term.isPlainColumn && !term.type.isPadded())
                            ? cast
                            : Expression.strict(type, List.of(cast), text -> Values.trimmed((String) text.get(0)));
                })
                .toList();
    }

    static Expression compare(String given, Expression left, Expression right) {
        String operator = Map.of("!=", "<>", "!<", ">=", "!>", "<=").getOrDefault(given, given);
        List<Expression> both = comparable(List.of(left, right));
        return Expression.strict(Type.CONDITION, both, values -> {
                    int order = Values.compare(values.get(0), values.get(1), both.get(0).type);
                    return operator.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
                })
                .withForm(sql -> "(" + sql.of(both.get(0)) + " " + operator + " " + sql.of(both.get(1)) + ")");
    }

    static Expression between(List<Expression> given) {
        List<Expression> three = comparable(given);
        Type type = three.get(0).type;
        return Expression.of(Type.CONDITION, three, argument -> {
            Object value = argument.apply(0);
            Object low = argument.apply(1);
            Object high = argument.apply(2);
            if (value != null
                    && ((low != null && Values.compare(value, low, type) < 0)
                            || (high != null && Values.compare(value, high, type) > 0))) {
                return false;
            }
            return value == null || low == null || high == null ? null : (Object) true;
        });
    }

    /** Whether the first is among the others. */
    static Expression in(List<Expression> given) {
        List<Expression> all = comparable(given);
        return Expression.of(Type.CONDITION, all, argument -> {
                    Object value = argument.apply(0);
                    boolean unknown = value == null;
                    for (int i = 1; i < all.size() && value != null; i++) {
                        Object other = argument.apply(i);
                        if (other != null && Values.compare(value, other, all.get(0).type) == 0) {
                            return true;
                        }
                        unknown |= other == null;
                    }
                    return unknown ? null : (Object) false;
                })
                .withForm(sql -> "(" + sql.of(all.get(0)) + " IN (" + sql.list(all.subList(1, all.size())) + "))");
    }

    static Expression like(List<Expression> given) {
        boolean exact = given.stream().anyMatch(term -> term.type.exact());
        return Expression.strict(
                Type.CONDITION,
                given.stream().map(term -> term.as(term.type.asText())).toList(),
                values -> {
                    List<String> texts = values.stream()
                            .map(value -> exact ? (String) value : Values.folded((String) value))
                            .toList();
                    Like pattern = Like.ofSql(
                            texts.get(1),
                            texts.size() < 3 || texts.get(2).isEmpty()
                                    ? -1
                                    : texts.get(2).codePointAt(0));
                    return pattern.matches(texts.get(0)) || pattern.matches(Values.trimmed(texts.get(0)));
                });
    }

    static Expression isNull(Expression term) {
        return Expression.of(Type.CONDITION, List.of(term), argument -> argument.apply(0) == null)
                .withForm(sql -> "(" + sql.of(term) + " IS NULL)");
    }

    static Expression not(Expression term) {
        return Expression.strict(Type.CONDITION, List.of(term), value -> !(Boolean) value.get(0))
                .withForm(sql -> "(NOT " + sql.of(term) + ")");
    }

    static Expression logical(boolean or, Expression left, Expression right) {
        return Expression.of(Type.CONDITION, List.of(left, right), argument -> {
                    Object first = argument.apply(0);
                    Object second = Objects.equals(first, or) ? first : argument.apply(1);
                    return Objects.equals(second, or) || first != null ? second : null;
                })
                .withForm(sql -> "(" + sql.of(left) + (or ? " OR " : " AND ") + sql.of(right) + ")");
    }

    /**
     * CASE.
     *
     * @param tests conditions; or a subject, and then what it is compared with
     * @param outcomes one for each WHEN, and then the ELSE
     */
    static Expression choice(List<Expression> tests, List<Expression> outcomes) {
        int first = tests.size() - (outcomes.size() - 1);
        List<Expression> keys = first == 0 ? tests : comparable(tests);
        Type type = Expression.commonType(outcomes);
        List<Expression> results = Expression.all(outcomes, type);
        return Expression.of(
                        type, Stream.concat(keys.stream(), results.stream()).toList(), argument -> {
                            Object subject = first == 0 ? (Object) true : argument.apply(0);
                            for (int i = first; i < keys.size() && subject != null; i++) {
                                Object test = argument.apply(i);
                                if (test != null && Values.compare(subject, test, keys.get(i).type) == 0) {
                                    return argument.apply(keys.size() + i - first);
                                }
                            }
                            return argument.apply(keys.size() + results.size() - 1);
                        })
                .withForm(sql -> "CASE " + (first == 0 ? "" : sql.of(keys.get(0)))
                        + IntStream.range(first, keys.size())
                                .mapToObj(
                                        i -> " WHEN " + sql.of(keys.get(i)) + " THEN " + sql.of(results.get(i - first)))
                                .collect(Collectors.joining())
                        + " ELSE " + sql.of(results.get(results.size() - 1)) + " END");
    }
}
