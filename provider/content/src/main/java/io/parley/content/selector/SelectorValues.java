package io.parley.content.selector;

import org.jspecify.annotations.Nullable;

/** The operators of selectors: SQL's logic, in which null is unknown, on Java's numbers. */
final class SelectorValues {
    private SelectorValues() {}

    static @Nullable Boolean not(@Nullable Object value) {
        return value instanceof Boolean known ? (Boolean) !known : null;
    }

    /** AND if {@code decisive} is false, and OR if it is true. */
    static @Nullable Boolean join(@Nullable Object left, @Nullable Object right, Boolean decisive) {
        if (decisive.equals(left) || decisive.equals(right)) {
            return decisive;
        }
        return (left instanceof Boolean && right instanceof Boolean) ? (Boolean) !decisive : null;
    }

    /** Values of unlike types are neither equal nor unequal. */
    static @Nullable Boolean compare(String operator, @Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            return null;
        }
        int order;
        if (left instanceof Number a && right instanceof Number b) {
            if (isExact(a) && isExact(b)) {
                order = Long.compare(a.longValue(), b.longValue());
            } else {
                boolean wide = a instanceof Double || b instanceof Double;
                double x = wide ? a.doubleValue() : a.floatValue();
                double y = wide ? b.doubleValue() : b.floatValue();
                if (Double.isNaN(x) || Double.isNaN(y)) {
                    return operator.equals("<>");
                }
                order = x < y ? -1 : x > y ? 1 : 0;
            }
        } else if (left.getClass() == right.getClass() && (operator.equals("=") || operator.equals("<>"))) {
            order = left.equals(right) ? 0 : 1;
        } else {
            return false;
        }
        return order < 0 ? operator.contains("<") : order > 0 ? operator.contains(">") : operator.contains("=");
    }

    /** Unknown unless both are numbers, and for a whole number that is divided by zero. */
    static @Nullable Number compute(char operator, @Nullable Object left, @Nullable Object right) {
        if (!(left instanceof Number a && right instanceof Number b)) {
            return null;
        }
        if (a instanceof Double || b instanceof Double) {
            return compute(operator, a.doubleValue(), b.doubleValue());
        }
        if (!isExact(a) || !isExact(b)) {
            // A double has enough digits for this to round as float arithmetic does.
            return (float) compute(operator, (double) a.floatValue(), (double) b.floatValue());
        }
        long x = a.longValue();
        long y = b.longValue();
        if (operator == '/' && y == 0) {
            return null;
        }
        long result = operator == '+' ? x + y : operator == '-' ? x - y : operator == '*' ? x * y : x / y;
        return a instanceof Long || b instanceof Long ? (Number) result : (Number) (int) result;
    }

    private static double compute(char operator, double x, double y) {
        return operator == '+' ? x + y : operator == '-' ? x - y : operator == '*' ? x * y : x / y;
    }

    private static boolean isExact(Number number) {
        return !(number instanceof Double || number instanceof Float);
    }
}
