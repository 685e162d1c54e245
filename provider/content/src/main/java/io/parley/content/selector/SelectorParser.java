package io.parley.content.selector;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.value.Like;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a selector. Libraries for this differ from the specification on absent properties and on numbers. */
final class SelectorParser {
    private static final int MAX_CHARS = 65_536;
    private static final int MAX_OPERATORS = 1000;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_LIKE_CHARS = 1024;
    private static final Set<String> KEYWORDS =
            Set.of("NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE");
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+(?:''[^']*+)*+'|0[xX][\\p{XDigit}_]++[lL]?|0[bB][01_]++[lL]?|(?:\\d[\\d_]*+\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?[lLfFdD]?"
                    + "|\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+|<>|<=|>=|[-+*/=<>(),]");

    final Set<String> names = new HashSet<>();

    private final String text;
    private final List<String> tokens = new ArrayList<>();
    private int at;
    private int depth;
    private int operators;
    private int likeChars;

    /** What a part of a selector comes to for one message; null is unknown. */
    interface Value {
        @Nullable
        Object in(Function<String, @Nullable Object> fields);
    }

    private enum Type {
        CONDITION,
        NUMBER,
        STRING,
        NAME
    }

    private record Term(Type type, Value value) {}

    SelectorParser(String text) {
        this.text = text;
    }

    Value parse() {
        Limits.check("The selector", text.length(), MAX_CHARS, "characters", Errors.BAD_SELECTOR);
        Matcher token = TOKEN.matcher(text);
        int from = 0;
        while (from < text.length()) {
            if (Character.isWhitespace(text.charAt(from))) {
                from++;
            } else if (token.region(from, text.length()).lookingAt()) {
                String upper = token.group().toUpperCase(Locale.ROOT);
                tokens.add(KEYWORDS.contains(upper) ? upper : token.group());
                from = token.end();
            } else {
                throw invalid("character " + (from + 1) + " begins nothing that a selector can have");
            }
        }
        Value whole = as(Type.CONDITION, joined("OR"));
        expect("");
        return whole;
    }

    private Term joined(String word) {
        Term term = word.equals("OR") ? joined("AND") : negation();
        while (operator(word)) {
            Value left = as(Type.CONDITION, term);
            Value right = as(Type.CONDITION, word.equals("OR") ? joined("AND") : negation());
            term = condition(fields -> SelectorValues.join(left.in(fields), right.in(fields), word.equals("OR")));
        }
        return term;
    }

    private Term negation() {
        return operator("NOT") ? not(deeper(this::negation)) : comparison();
    }

    private Term comparison() {
        Term left = arithmetic("+-");
        String sign = peek();
        if (COMPARISONS.contains(sign) && operator(sign)) {
            return compare(sign, left, arithmetic("+-"));
        }
        if (operator("IS")) {
            boolean wanted = !operator("NOT");
            expect("NULL");
            Value name = as(Type.NAME, left);
            return condition(fields -> (name.in(fields) == null) == wanted);
        }
        boolean not = operator("NOT");
        if (operator("BETWEEN")) {
            Value low = compare(not ? "<" : ">=", left, arithmetic("+-")).value;
            expect("AND");
            Value high = compare(not ? ">" : "<=", left, arithmetic("+-")).value;
            return condition(fields -> SelectorValues.join(low.in(fields), high.in(fields), not));
        }
        boolean listed = operator("IN");
        Predicate<String> test = listed ? list()::contains : operator("LIKE") ? like()::matches : null;
        if (test == null) {
            if (not) {
                throw invalid("NOT needs BETWEEN, IN or LIKE after it here");
            }
            return left;
        }
        Value name = as(Type.NAME, left);
        return condition(fields -> {
            Object value = name.in(fields);
            // IN compares, and values of unlike types are neither equal nor unequal.
            return value == null
                    ? null
                    : (Boolean) (value instanceof String string ? not != test.test(string) : not && !listed);
        });
    }

    private Term compare(String sign, Term left, Term right) {
        if (!sign.equals("=") && !sign.equals("<>")) {
            as(Type.NUMBER, left);
            as(Type.NUMBER, right);
        } else if (left.type == Type.CONDITION || right.type == Type.CONDITION) {
            as(Type.CONDITION, left);
            as(Type.CONDITION, right);
        }
        return condition(fields -> SelectorValues.compare(sign, left.value.in(fields), right.value.in(fields)));
    }

    private Term arithmetic(String signs) {
        Term term = signs.equals("+-") ? arithmetic("*/") : signed();
        for (String sign = peek(); sign.length() == 1 && signs.contains(sign) && operator(sign); sign = peek()) {
            term = compute(sign.charAt(0), term, signs.equals("+-") ? arithmetic("*/") : signed());
        }
        return term;
    }

    private Term signed() {
        if (!operator("-")) {
            return operator("+") ? compute('*', constant(Type.NUMBER, 1), deeper(this::signed)) : primary();
        }
        // The smallest long has no positive counterpart to negate.
        return isNumber(peek()) ? number("-") : compute('*', constant(Type.NUMBER, -1), deeper(this::signed));
    }

    private Term primary() {
        String token = peek();
        if (operator("(")) {
            Term inner = deeper(() -> joined("OR"));
            expect(")");
            return inner;
        } else if (token.startsWith("'")) {
            return constant(Type.STRING, string());
        } else if (isNumber(token)) {
            return number("");
        } else if (token.equals("TRUE") || token.equals("FALSE")) {
            return constant(Type.CONDITION, tokens.get(at++).equals("TRUE"));
        } else if (token.isEmpty()
                || KEYWORDS.contains(token)
                || !Character.isJavaIdentifierStart(token.codePointAt(0))) {
            throw unexpected("a value");
        }
        names.add(tokens.get(at++));
        return new Term(Type.NAME, fields -> fields.apply(token));
    }

    /** As in Java, except that a whole number needs no L to be a long. */
    private Term number(String sign) {
        String literal = tokens.get(at++).replace("_", "").toLowerCase(Locale.ROOT);
        try {
            if (!literal.startsWith("0x") && literal.matches(".*[.efd].*")) {
                Number value = literal.endsWith("f")
                        ? (Number) Float.valueOf(sign + literal)
                        : (Number) Double.valueOf(sign + literal);
                if (Double.isInfinite(value.doubleValue())) {
                    throw new NumberFormatException();
                }
                return constant(Type.NUMBER, value);
            }
            String digits = literal.replaceFirst("l$", "");
            int radix = digits.startsWith("0x") ? 16 : digits.startsWith("0b") ? 2 : digits.startsWith("0") ? 8 : 10;
            long value = radix == 10
                    ? Long.parseLong(sign + digits)
                    : Long.parseUnsignedLong(digits.substring(radix == 8 ? 0 : 2), radix);
            boolean small = !literal.endsWith("l") && (radix == 10 ? value == (int) value : value >>> 32 == 0);
            value = radix != 10 && !sign.isEmpty() ? -value : value;
            return constant(Type.NUMBER, small ? (Number) (int) value : (Number) value);
        } catch (NumberFormatException e) {
            throw invalid(literal + " is not a number that Java could hold");
        }
    }

    private Set<String> list() {
        expect("(");
        Set<String> members = new HashSet<>(Set.of(string()));
        while (peek().equals(",")) {
            at++;
            members.add(string());
        }
        expect(")");
        return members;
    }

    private Like like() {
        String pattern = string();
        String escape = operator("ESCAPE") ? string() : null;
        if (escape != null && escape.codePointCount(0, escape.length()) != 1) {
            throw invalid("ESCAPE needs one character");
        }
        Like like = Like.ofSelector(pattern, escape == null ? -1 : escape.codePointAt(0));
        likeChars += like.length();
        Limits.check("The selector", likeChars, MAX_LIKE_CHARS, "characters in LIKE patterns", Errors.BAD_SELECTOR);
        return like;
    }

    private String string() {
        String literal = peek();
        if (!literal.startsWith("'")) {
            throw unexpected("a string");
        }
        at++;
        return literal.substring(1, literal.length() - 1).replace("''", "'");
    }

    private Term compute(char sign, Term left, Term right) {
        Value a = as(Type.NUMBER, left);
        Value b = as(Type.NUMBER, right);
        return new Term(Type.NUMBER, fields -> SelectorValues.compute(sign, a.in(fields), b.in(fields)));
    }

    private Term not(Term term) {
        Value inner = as(Type.CONDITION, term);
        return condition(fields -> SelectorValues.not(inner.in(fields)));
    }

    private Term deeper(Supplier<Term> part) {
        Limits.check("The selector", ++depth, MAX_DEPTH, "levels", Errors.BAD_SELECTOR);
        Term term = part.get();
        depth--;
        return term;
    }

    /** A name may hold anything. */
    private Value as(Type wanted, Term term) {
        if (term.type != wanted && term.type != Type.NAME) {
            throw invalid("it has a " + term.type.name().toLowerCase(Locale.ROOT) + " where a "
                    + wanted.name().toLowerCase(Locale.ROOT) + " belongs");
        }
        return term.value;
    }

    private static Term condition(Value value) {
        return new Term(Type.CONDITION, value);
    }

    private static Term constant(Type type, Object value) {
        return new Term(type, fields -> value);
    }

    private static boolean isNumber(String token) {
        return !token.isEmpty() && (Character.isDigit(token.charAt(0)) || token.charAt(0) == '.');
    }

    private boolean operator(String token) {
        if (!peek().equals(token)) {
            return false;
        }
        Limits.check("The selector", ++operators, MAX_OPERATORS, "operators", Errors.BAD_SELECTOR);
        at++;
        return true;
    }

    private void expect(String token) {
        if (!peek().equals(token)) {
            throw unexpected(token.isEmpty() ? "its end" : token);
        }
        at++;
    }

    private String peek() {
        return at < tokens.size() ? tokens.get(at) : "";
    }

    private BrokerException unexpected(String wanted) {
        return invalid((peek().isEmpty() ? "it ends" : "it has " + peek().substring(0, Math.min(peek().length(), 40)))
                + " where " + wanted + " belongs");
    }

    private BrokerException invalid(String why) {
        return new BrokerException(
                Errors.BAD_SELECTOR,
                "The selector \"" + text.substring(0, Math.min(text.length(), 200)) + "\" is not valid: " + why
                        + ". Use the selector syntax of Jakarta Messaging.");
    }
}
