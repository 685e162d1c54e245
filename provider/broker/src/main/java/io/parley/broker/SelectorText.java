package io.parley.broker;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.sql.value.Like;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a JMS selector for artemis-selector, whose language differs: it has XPath, comments and quoted names, lacks
 * names beyond ASCII and some Java literals, binds NOT tighter than a comparison, and runs LIKE as a regular
 * expression. Each name and each LIKE becomes a numbered variable.
 */
final class SelectorText {
    private static final int MAX_CHARS = 65_536;
    private static final int MAX_OPERATORS = 1000;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_LIKE_CHARS = 1024;
    private static final Set<String> KEYWORDS =
            Set.of("NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE");
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+(?:''[^']*+)*+'|0[xX]\\p{XDigit}++[lL]?|(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?[lLfFdD]?"
                    + "|\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+|<>|<=|>=|[-+*/=<>(),]");

    /** What {@code vN} stands for: a header or property, or whether that is like a pattern. */
    record Variable(String name, @Nullable Like like) {}

    final List<Variable> variables = new ArrayList<>();

    private final String text;
    private final List<String> tokens = new ArrayList<>();
    private final StringBuilder out = new StringBuilder();
    private int at;
    private int operators;
    private int likeChars;

    SelectorText(String text) {
        this.text = text;
    }

    String rewrite() {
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
        expression(0);
        if (at < tokens.size()) {
            throw invalid("a ')' has no '('");
        }
        return out.toString();
    }

    BrokerException invalid(String why) {
        return new BrokerException(
                Errors.BAD_SELECTOR,
                "The selector \"" + text.substring(0, Math.min(text.length(), 200)) + "\" is not valid: " + why
                        + ". Use the selector syntax of Jakarta Messaging.");
    }

    private void expression(int depth) {
        condition(depth);
        while (peek(0).equals("AND") || peek(0).equals("OR")) {
            operator();
            condition(depth);
        }
    }

    /** Up to the next AND, OR or closing parenthesis at this level. */
    private void condition(int depth) {
        Limits.check("The selector", depth, MAX_DEPTH, "levels", Errors.BAD_SELECTOR);
        if (peek(0).equals("NOT")) {
            operator();
            out.append('(');
            condition(depth + 1);
            out.append(')');
            return;
        }
        boolean between = false;
        for (String next = peek(0);
                !List.of("", ")", "OR").contains(next) && (between || !next.equals("AND"));
                next = peek(0)) {
            between = next.equals("BETWEEN") || (between && !next.equals("AND"));
            if (next.equals("(")) {
                operator();
                expression(depth + 1);
                if (!peek(0).equals(")")) {
                    throw invalid("a '(' is not closed");
                }
                copy();
            } else if (next.equals("LIKE")) {
                throw invalid("LIKE needs a name before it");
            } else if (next.startsWith("'") || next.equals(",")) {
                copy();
            } else if (Character.isDigit(next.charAt(0)) || next.charAt(0) == '.') {
                number();
            } else if (!KEYWORDS.contains(next) && Character.isJavaIdentifierStart(next.codePointAt(0))) {
                name();
            } else {
                operator();
            }
        }
    }

    private void name() {
        String name = tokens.get(at++);
        boolean not = peek(0).equals("NOT") && peek(1).equals("LIKE");
        Like like = null;
        if (not || peek(0).equals("LIKE")) {
            at += not ? 2 : 1;
            String pattern = string();
            String escape = "";
            if (peek(0).equals("ESCAPE")) {
                at++;
                escape = string();
                if (escape.codePointCount(0, escape.length()) != 1) {
                    throw invalid("ESCAPE needs one character");
                }
            }
            like = Like.ofSelector(pattern, escape.isEmpty() ? -1 : escape.codePointAt(0));
            likeChars += like.length();
            Limits.check("The selector", likeChars, MAX_LIKE_CHARS, "characters in LIKE patterns", Errors.BAD_SELECTOR);
        }
        out.append(not ? "(NOT v" : "v").append(variables.size()).append(not ? ") " : " ");
        variables.add(new Variable(name, like));
    }

    private void number() {
        if (peek(0).equals("9223372036854775808")
                && at > 0
                && tokens.get(at - 1).equals("-")) {
            // The smallest long has no positive counterpart to negate.
            out.append("9223372036854775807 - 1 ");
            at++;
            return;
        }
        String number = tokens.get(at++);
        boolean floating = !number.matches("(?i)0x.*") && number.matches("(?i).*[fd]");
        String bare = floating || number.matches("(?i).*l") ? number.substring(0, number.length() - 1) : number;
        out.append(bare).append(floating && bare.matches("\\d+") ? ".0 " : " ");
    }

    private String string() {
        String literal = peek(0);
        if (!literal.startsWith("'")) {
            throw invalid("LIKE and ESCAPE need a string");
        }
        at++;
        return literal.substring(1, literal.length() - 1).replace("''", "'");
    }

    private void operator() {
        Limits.check("The selector", ++operators, MAX_OPERATORS, "operators", Errors.BAD_SELECTOR);
        copy();
    }

    private void copy() {
        out.append(tokens.get(at++)).append(' ');
    }

    private String peek(int ahead) {
        return at + ahead < tokens.size() ? tokens.get(at + ahead) : "";
    }
}
