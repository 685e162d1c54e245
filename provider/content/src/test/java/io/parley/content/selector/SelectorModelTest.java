package io.parley.content.selector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Random selectors against section 3.8.1 of Jakarta Messaging, whose rules are written here with Java's own operators. */
class SelectorModelTest {
    private static final List<Object> VALUES = Arrays.asList(
            null,
            (byte) 3,
            (short) -3,
            0,
            3,
            7,
            Integer.MAX_VALUE,
            3L,
            16_777_217L,
            Long.MIN_VALUE,
            1.1f,
            3f,
            Float.NaN,
            1.1,
            -0.0,
            16_777_216f,
            Double.NaN,
            "a",
            "ab",
            "3",
            true,
            false);
    private static final Map<String, Object> LITERALS = new TreeMap<>(Map.of(
            "3",
            3,
            "2",
            2,
            "0",
            0,
            "010",
            8,
            "0xFFFFFFFF",
            -1,
            "3L",
            3L,
            "4294967296",
            1L << 32,
            "1.1f",
            1.1f,
            "1.1",
            1.1,
            "7E0",
            7.0));

    private final Random random = new Random(1);
    private final Map<String, Object> fields = new HashMap<>();

    private record Term(String text, Object value) {}

    @Test
    void everyAnswerIsTheModels() {
        Map<Object, Integer> seen = new HashMap<>();
        for (int i = 0; i < 30_000; i++) {
            List.of("a", "b", "c").forEach(name -> fields.put(name, pick(VALUES)));
            Term term = condition(3);
            seen.merge(term.value, 1, Integer::sum);
            // Its negation tells false from unknown.
            assertThat(List.of(
                            new JmsSelector(term.text).matches(fields::get),
                            new JmsSelector("NOT (" + term.text + ")").matches(fields::get)))
                    .as("%s with %s", term.text, fields)
                    .containsExactly(Boolean.TRUE.equals(term.value), Boolean.FALSE.equals(term.value));
        }
        assertThat(seen.values()).hasSize(3).allMatch(count -> count > 1000);
    }

    private Term condition(int depth) {
        Term name = name();
        boolean not = random.nextBoolean();
        String maybeNot = not ? " NOT" : "";
        switch (random.nextInt(depth == 0 ? 7 : 10)) {
            case 0:
                return new Term(name.text + " IS" + maybeNot + " null", (name.value == null) != not);
            case 1:
                return new Term(
                        name.text + maybeNot + " IN ('a', '3')",
                        name.value == null
                                ? null
                                : (Object) (name.value instanceof String
                                        && Set.of("a", "3").contains(name.value) != not));
            case 2:
                return new Term(
                        name.text + maybeNot + " like 'a_'",
                        name.value == null ? null : (Object) (name.value.equals("ab") != not));
            case 3:
                return compare(
                        name, not ? "=" : "<>", pick(List.of(name(), new Term("'a'", "a"), new Term("TRUE", true))));
            case 4:
                Term low = number(1);
                Term high = number(1);
                return new Term(
                        name.text + maybeNot + " BETWEEN " + low.text + " AND " + high.text,
                        (not
                                        ? join(compare(name, "<", low), "OR", compare(name, ">", high))
                                        : join(compare(name, ">=", low), "AND", compare(name, "<=", high)))
                                .value);
            case 5, 6:
                return compare(number(2), pick(List.of("=", "<>", "<", "<=", ">", ">=")), number(2));
            case 7:
                Term inner = condition(depth - 1);
                return new Term("NOT " + inner.text, inner.value == null ? null : (Object) inner.value.equals(false));
            default:
                return join(condition(depth - 1), not ? "AND" : "OR", condition(depth - 1));
        }
    }

    private static Term join(Term left, String word, Term right) {
        // In this order, AND is the lesser and OR the greater.
        List<Object> order = Arrays.asList(false, null, true);
        int a = order.indexOf(left.value);
        int b = order.indexOf(right.value);
        return new Term(
                "(" + left.text + " " + word + " " + right.text + ")",
                order.get(word.equals("AND") ? Math.min(a, b) : Math.max(a, b)));
    }

    private static Term compare(Term left, String sign, Term right) {
        String text = left.text + " " + sign + " " + right.text;
        if (left.value == null || right.value == null) {
            return new Term(text, null);
        }
        if (!(left.value instanceof Number a && right.value instanceof Number b)) {
            return new Term(
                    text,
                    left.value.getClass() == right.value.getClass()
                            && sign.equals(left.value.equals(right.value) ? "=" : "<>"));
        }
        boolean less = promoted(a, b, (x, y) -> x < y, (x, y) -> x < y, (x, y) -> x < y, (x, y) -> x < y)
                .equals(true);
        boolean more = promoted(a, b, (x, y) -> x > y, (x, y) -> x > y, (x, y) -> x > y, (x, y) -> x > y)
                .equals(true);
        boolean same = promoted(
                        a, b, (x, y) -> (double) x == y, (x, y) -> (float) x == y, Long::equals, Integer::equals)
                .equals(true);
        return new Term(
                text,
                Map.of("=", same, "<>", !same, "<", less, "<=", less || same, ">", more, ">=", more || same)
                        .get(sign));
    }

    private Term number(int depth) {
        if (depth == 0 || random.nextBoolean()) {
            String literal = pick(List.copyOf(LITERALS.keySet()));
            return random.nextBoolean() ? name() : new Term(literal, LITERALS.get(literal));
        }
        Term left = number(depth - 1);
        Term right = number(depth - 1);
        char sign = "+-*/".charAt(random.nextInt(4));
        return new Term(
                "(" + left.text + sign + right.text + ")",
                !(left.value instanceof Number a && right.value instanceof Number b)
                        ? null
                        : switch (sign) {
                            case '+' ->
                                promoted(a, b, (x, y) -> x + y, (x, y) -> x + y, (x, y) -> x + y, (x, y) -> x + y);
                            case '-' ->
                                promoted(a, b, (x, y) -> x - y, (x, y) -> x - y, (x, y) -> x - y, (x, y) -> x - y);
                            case '*' ->
                                promoted(a, b, (x, y) -> x * y, (x, y) -> x * y, (x, y) -> x * y, (x, y) -> x * y);
                            default ->
                                promoted(
                                        a,
                                        b,
                                        (x, y) -> x / y,
                                        (x, y) -> x / y,
                                        (x, y) -> y == 0 ? null : (Object) (x / y),
                                        (x, y) -> y == 0 ? null : (Object) (x / y));
                        });
    }

    private static Object promoted(
            Number a,
            Number b,
            BiFunction<Double, Double, Object> doubles,
            BiFunction<Float, Float, Object> floats,
            BiFunction<Long, Long, Object> longs,
            BiFunction<Integer, Integer, Object> ints) {
        if (a instanceof Double || b instanceof Double) {
            return doubles.apply(a.doubleValue(), b.doubleValue());
        }
        if (a instanceof Float || b instanceof Float) {
            return floats.apply(a.floatValue(), b.floatValue());
        }
        return a instanceof Long || b instanceof Long
                ? longs.apply(a.longValue(), b.longValue())
                : ints.apply(a.intValue(), b.intValue());
    }

    private Term name() {
        String name = pick(List.of("a", "b", "c"));
        return new Term(name, fields.get(name));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
