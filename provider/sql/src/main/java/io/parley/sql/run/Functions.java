package io.parley.sql.run;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Dates;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The built-in functions by name, and those on NULL, numbers and dates. */
final class Functions {
    private static final Map<String, Builtin> ALL = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private static final Map<Character, Type> PARAMETERS = Map.of(
            't',
            Type.NVARCHAR,
            'i',
            Type.BIGINT,
            'f',
            Type.FLOAT,
            'd',
            Type.DATETIME2,
            'b',
            Type.VARBINARY,
            'g',
            Type.GUID);
    static final int MANY = 254;

    private record Builtin(int required, int optional, BiFunction<List<Expression>, Expressions, Expression> builder) {}

    /** The values of a call, none of them NULL. */
    record Call(List<Object> values, Variables frame, boolean exact) {
        String text(int index) {
            return (String) values.get(index);
        }

        long whole(int index) {
            return (Long) values.get(index);
        }

        double real(int index) {
            return (Double) values.get(index);
        }

        LocalDateTime time(int index) {
            return (LocalDateTime) values.get(index);
        }

        boolean has(int index) {
            return index < values.size();
        }

        Session session() {
            return frame.session;
        }
    }

    static {
        TextFunctions.define();
        SystemFunctions.define();
        defineChoices();
        defineNumbers();
        defineDates();
    }

    private Functions() {}

    static Set<String> names() {
        return ALL.keySet();
    }

    static Expression call(String name, List<Expression> arguments, Expressions terms) {
        Builtin builtin = requireNonNull(ALL.get(name));
        requireCount(name, arguments.size(), builtin.required, builtin.optional);
        return builtin.builder.apply(arguments, terms);
    }

    static void requireCount(String name, int count, int required, int optional) {
        if (count < required || count > required + optional) {
            throw new BrokerException(
                    SqlErrors.ARGUMENT_COUNT,
                    name + " takes " + required + (optional == 0 ? "" : " to " + (required + optional))
                            + " arguments, not " + count + ".");
        }
    }

    static void define(
            String names, int required, int optional, BiFunction<List<Expression>, Expressions, Expression> builder) {
        Stream.of(names.split(" ", -1)).forEach(name -> ALL.put(name, new Builtin(required, optional, builder)));
    }

    /**
     * One that gives NULL if any argument is.
     *
     * @param signature a letter for each parameter's type; those after a '?' are optional
     * @param result null for text like the first argument's
     */
    static void define(String names, String signature, @Nullable Type result, Function<Call, @Nullable Object> body) {
        String letters = signature.replace("?", "");
        int required = signature.contains("?") ? signature.indexOf('?') : signature.length();
        define(names, required, letters.length() - required, (given, terms) -> {
            List<Expression> arguments = IntStream.range(0, given.size())
                    .mapToObj(i -> given.get(i)
                            .as(
                                    letters.charAt(i) == 't'
                                            ? given.get(i).type.asText()
                                            : requireNonNull(PARAMETERS.get(letters.charAt(i)))))
                    .toList();
            Type type = result != null
                    ? result
                    : Expression.commonType(arguments.stream()
                                    .filter(each -> each.type.isText())
                                    .toList())
                            .asText();
            boolean exact = arguments.stream().anyMatch(each -> each.type.exact());
            return Expression.strict(
                    type, arguments, values -> normal(body.apply(new Call(values, terms.frame, exact)), type));
        });
    }

    private static @Nullable Object normal(@Nullable Object value, Type type) {
        if (value instanceof String text) {
            Values.requireSize(text.length());
        }
        Object number = value instanceof Integer small
                ? (Object) small.longValue()
                : value instanceof Boolean flag ? (Object) (flag ? 1L : 0L) : value;
        return number instanceof Long whole ? (Object) Casts.requireRange(whole, type) : number;
    }

    private static void defineChoices() {
        define(
                "ISNULL",
                2,
                0,
                (both, terms) ->
                        firstKnown(both, both.get(0).type.equals(Type.NULL) ? both.get(1).type : both.get(0).type));
        define("COALESCE", 2, MANY, (all, terms) -> firstKnown(all, Expression.commonType(all)));
        define("IIF", 3, 0, (three, terms) -> Operators.choice(three.subList(0, 1), three.subList(1, 3)));
        define(
                "NULLIF",
                2,
                0,
                (both, terms) -> Expression.of(both.get(0).type, both, argument -> {
                    Type type = Expression.commonType(both);
                    Object value = argument.apply(0);
                    Object first = Casts.cast(value, both.get(0).type, type);
                    Object second = Casts.cast(argument.apply(1), both.get(1).type, type);
                    return first != null && second != null && Values.compare(first, second, type) == 0 ? null : value;
                }));
    }

    private static Expression firstKnown(List<Expression> terms, Type type) {
        return Expression.of(type, Expression.all(terms, type), argument -> {
            Object value = null;
            for (int i = 0; i < terms.size() && value == null; i++) {
                value = argument.apply(i);
            }
            return value;
        });
    }

    private static void defineNumbers() {
        numeric("ABS", 0, (number, digits) -> number.abs());
        numeric("SIGN", 0, (number, digits) -> BigDecimal.valueOf(number.signum()));
        numeric("FLOOR", 0, (number, digits) -> number.setScale(0, RoundingMode.FLOOR));
        numeric("CEILING", 0, (number, digits) -> number.setScale(0, RoundingMode.CEILING));
        numeric(
                "ROUND",
                1,
                (number, digits) -> number.setScale((int) Math.max(-400, Math.min(digits, 400)), RoundingMode.HALF_UP));
        numeric(
                "POWER",
                1,
                (number, exponent) ->
                        BigDecimal.valueOf(Casts.requireFinite(Math.pow(number.doubleValue(), exponent))));
        define(
                "RAND",
                "?i",
                Type.FLOAT,
                call -> (call.has(0) ? new Random(call.whole(0)) : ThreadLocalRandom.current()).nextDouble());
        define(
                "NEWID",
                0,
                0,
                (none, terms) -> new Expression(
                        Type.GUID, none, any -> UUID.randomUUID(), null, !terms.scope.sources.isEmpty()));
        define(
                "CHECKSUM",
                1,
                0,
                (one, terms) -> Expression.of(Type.INT, one, argument ->
                        (long) Values.key(argument.apply(0), one.get(0).type).hashCode()));
    }

    /** Its result has the type of its first argument. */
    private static void numeric(String name, int more, BiFunction<BigDecimal, Double, BigDecimal> body) {
        define(name, 1 + more, 0, (given, terms) -> {
            Type own = given.get(0).type;
            Type source = own.isInteger() ? Type.common(own, Type.INT) : own.isNumber() ? own : Type.FLOAT;
            Type type = source.family() == Type.Family.DECIMAL
                    ? Type.decimal(38, name.matches("FLOOR|CEILING") ? 0 : own.scale())
                    : source;
            return Expression.strict(
                    type,
                    more == 0
                            ? List.of(given.get(0).as(source))
                            : List.of(given.get(0).as(source), given.get(1).as(Type.FLOAT)),
                    values -> Casts.convert(
                            body.apply(
                                    new BigDecimal(values.get(0).toString()), more == 0 ? 0 : (Double) values.get(1)),
                            Type.FLOAT,
                            type,
                            Casts.NO_STYLE));
        });
    }

    private static void defineDates() {
        define(
                "GETDATE CURRENT_TIMESTAMP",
                "",
                Type.DATETIME,
                call -> LocalDateTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS));
        define(
                "GETUTCDATE",
                "",
                Type.DATETIME,
                call -> LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MILLIS));
        define(
                "SYSDATETIME",
                "",
                Type.DATETIME2,
                call -> LocalDateTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MICROS));
        define(
                "SYSUTCDATETIME",
                "",
                Type.DATETIME2,
                call -> LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS));
        define("DATEADD", 3, 0, (three, terms) -> {
            Type type = three.get(2).type.isTime() ? three.get(2).type : Type.DATETIME;
            return Expression.strict(
                    type,
                    List.of(
                            three.get(0),
                            three.get(1).as(Type.BIGINT),
                            three.get(2).as(type)),
                    values -> Casts.convert(
                            Dates.add((LocalDateTime) values.get(2), (String) values.get(0), (Long) values.get(1)),
                            Type.DATETIME2,
                            type,
                            Casts.NO_STYLE));
        });
        define("DATEDIFF", "tdd", Type.INT, call -> Dates.difference(call.text(0), call.time(1), call.time(2)));
        define("DATEDIFF_BIG", "tdd", Type.BIGINT, call -> Dates.difference(call.text(0), call.time(1), call.time(2)));
        define("DATEPART", "td", Type.INT, call -> Dates.part(call.text(0), call.time(1)));
        define("DATENAME", "td", Type.NVARCHAR, call -> Dates.name(call.text(0), call.time(1)));
        Stream.of("year", "month", "day")
                .forEach(part ->
                        define(part.toUpperCase(Locale.ROOT), "d", Type.INT, call -> Dates.part(part, call.time(0))));
    }
}
