package io.parley.sql.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.codec.Text;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.value.Like;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions on strings. */
final class TextFunctions {
    private static final Pattern PLACE =
            Pattern.compile("%([-+0 #]{0,5})(\\d{0,4})(?:\\.(\\d{1,4}))?(?:h|l|I64)?([%diosuxX])");

    private TextFunctions() {}

    static void define() {
        Functions.define(
                "LEN", "t", Type.INT, call -> Values.trimmed(call.text(0)).length());
        Functions.define(
                "DATALENGTH",
                1,
                0,
                (one, terms) -> Expression.strict(Type.INT, List.of(one.get(0).as(Type.VARBINARY)), bytes ->
                        (long) ((byte[]) bytes.get(0)).length));
        Functions.define("UPPER", "t", null, call -> call.text(0).toUpperCase(Locale.ROOT));
        Functions.define("LOWER", "t", null, call -> call.text(0).toLowerCase(Locale.ROOT));
        Functions.define("LTRIM", "t", null, call -> call.text(0).replaceFirst("^ ++", ""));
        Functions.define("RTRIM", "t", null, call -> Values.trimmed(call.text(0)));
        Functions.define("TRIM", "t", null, call -> Values.trimmed(call.text(0).replaceFirst("^ ++", "")));
        Functions.define(
                "REVERSE",
                "t",
                null,
                call -> new StringBuilder(call.text(0)).reverse().toString());
        Functions.define("LEFT", "ti", null, call -> part(call.text(0), 1, call.whole(1)));
        Functions.define(
                "RIGHT",
                "ti",
                null,
                call -> part(call.text(0), call.text(0).length() + 1 - call.whole(1), call.whole(1)));
        Functions.define("SUBSTRING", 3, 0, (three, terms) -> substring(three));
        Functions.define("REPLICATE", "ti", null, call -> repeated(call.text(0), call.whole(1)));
        Functions.define("SPACE", "i", Type.VARCHAR, call -> repeated(" ", call.whole(0)));
        Functions.define("REPLACE", "ttt", null, TextFunctions::replace);
        Functions.define(
                "STUFF",
                "tiit",
                null,
                call -> call.whole(1) < 1 || call.whole(1) > call.text(0).length() || call.whole(2) < 0
                        ? null
                        : part(call.text(0), 1, call.whole(1) - 1)
                                + call.text(3)
                                + part(call.text(0), call.whole(1) + Math.min(call.whole(2), Type.MAX), Type.MAX));
        defineSearches();
        defineConversions();
    }

    private static void defineSearches() {
        Functions.define(
                "CHARINDEX",
                "tt?i",
                Type.INT,
                call -> call.text(0).isEmpty()
                        ? 0
                        : 1
                                + indexOf(
                                        compared(call, 1),
                                        compared(call, 0),
                                        call.has(2) ? (int) Math.max(0, Math.min(call.whole(2), Type.MAX) - 1) : 0));
        Functions.define(
                "PATINDEX",
                "tt",
                Type.INT,
                call -> 1 + Like.ofSql(compared(call, 0), -1).find(compared(call, 1)));
    }

    private static void defineConversions() {
        Functions.define("CONCAT", 2, Functions.MANY, (all, terms) -> joined(all, false));
        Functions.define("CONCAT_WS", 3, Functions.MANY, (all, terms) -> joined(all, true));
        Functions.define(
                "QUOTENAME", "t?t", Type.NVARCHAR, call -> quoted(call.text(0), call.has(1) ? call.text(1) : "["));
        Functions.define(
                "CHAR",
                "i",
                Type.VARCHAR,
                call -> call.whole(0) < 0 || call.whole(0) > 255
                        ? null
                        : Text.fromAnsi(new byte[] {(byte) call.whole(0)}));
        Functions.define(
                "NCHAR",
                "i",
                Type.NVARCHAR,
                call -> call.whole(0) < 0 || call.whole(0) > Character.MAX_CODE_POINT
                        ? null
                        : Character.toString((int) call.whole(0)));
        Functions.define(
                "ASCII",
                "t",
                Type.INT,
                call -> call.text(0).isEmpty()
                        ? null
                        : requireNonNullElse(Text.toAnsi(call.text(0).substring(0, 1)), new byte[] {'?'})[0] & 0xFF);
        Functions.define(
                "UNICODE",
                "t",
                Type.INT,
                call -> call.text(0).isEmpty() ? null : (int) call.text(0).charAt(0));
        Functions.define("STR", "f?ii", Type.VARCHAR, TextFunctions::str);
        Functions.define(
                "ISNUMERIC",
                "t",
                Type.INT,
                call -> call.text(0).strip().matches("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?"));
        Functions.define(
                "HASHBYTES",
                "tb",
                Type.VARBINARY,
                call -> hash(call.text(0), (byte[]) call.values().get(1)));
        Functions.define("FORMATMESSAGE", 1, 20, (all, terms) -> formatted(all));
    }

    /** RAISERROR's and FORMATMESSAGE's text, from the pattern and its arguments. */
    static Expression formatted(List<Expression> given) {
        List<Expression> all = given.stream()
                .map(term -> term.type.isInteger() ? term : term.as(Type.NVARCHAR))
                .toList();
        return Expression.of(Type.NVARCHAR, all, argument -> {
            AtomicInteger next = new AtomicInteger();
            String text = PLACE.matcher(part(String.valueOf(argument.apply(0)), 1, 2047))
                    .replaceAll(place -> Matcher.quoteReplacement(
                            place.group(4).equals("%")
                                    ? "%"
                                    : filled(
                                            place,
                                            next.incrementAndGet() < all.size() ? argument.apply(next.get()) : null)));
            return part(text, 1, 2047);
        });
    }

    private static String filled(MatchResult place, @Nullable Object value) {
        String kind = place.group(4);
        String text = value == null
                ? "(null)"
                : value instanceof Long number && "xXo".contains(kind)
                        ? Long.toString(number, kind.equals("o") ? 8 : 16)
                        : value.toString();
        text = part(
                kind.equals("X") ? text.toUpperCase(Locale.ROOT) : text,
                1,
                kind.equals("s") && place.group(3) != null ? Integer.parseInt(place.group(3)) : 2047);
        int missing = Math.max(0, (place.group(2).isEmpty() ? 0 : Integer.parseInt(place.group(2))) - text.length());
        return place.group(1).contains("-")
                ? text + " ".repeat(missing)
                : (place.group(1).contains("0") ? "0" : " ").repeat(missing) + text;
    }

    /** Counting from 1. */
    private static String part(String text, long start, long length) {
        if (length < 0) {
            throw new BrokerException(
                    SqlErrors.BAD_LENGTH,
                    "A length of " + length + " was given to LEFT, RIGHT or SUBSTRING. It must be 0 or more.");
        }
        long from = Math.max(-Type.MAX, Math.min(start, Type.MAX)) - 1;
        long to = Math.min(text.length(), from + Math.min(length, 2L * Type.MAX));
        return to <= Math.max(0, from) ? "" : text.substring((int) Math.max(0, from), (int) to);
    }

    private static Expression substring(List<Expression> three) {
        Type type = three.get(0).type.isBinary()
                ? Type.VARBINARY
                : three.get(0).type.asText();
        return Expression.strict(
                type,
                List.of(
                        three.get(0).as(type),
                        three.get(1).as(Type.BIGINT),
                        three.get(2).as(Type.BIGINT)),
                values -> {
                    String text = part(
                            values.get(0) instanceof byte[] bytes
                                    ? new String(bytes, ISO_8859_1)
                                    : (String) values.get(0),
                            (Long) values.get(1),
                            (Long) values.get(2));
                    return type.isBinary() ? text.getBytes(ISO_8859_1) : text;
                });
    }

    private static @Nullable String repeated(String text, long count) {
        Values.requireSize(text.length() * Math.min(count, Type.MAX));
        return count < 0 ? null : text.repeat((int) Math.min(count, Type.MAX));
    }

    private static String compared(Functions.Call call, int index) {
        return call.exact() ? call.text(index) : Values.folded(call.text(index));
    }

    /** The search can take the product of the two lengths. */
    private static int indexOf(String text, String wanted, int from) {
        Limits.check("The text to search for", wanted.length(), 8000, "characters", Errors.LIMIT);
        return text.indexOf(wanted, from);
    }

    private static String replace(Functions.Call call) {
        String text = compared(call, 0);
        String wanted = compared(call, 1);
        StringBuilder out = new StringBuilder();
        int done = 0;
        for (int at = wanted.isEmpty() ? -1 : indexOf(text, wanted, 0); at >= 0; at = indexOf(text, wanted, done)) {
            Values.requireSize(
                    out.append(call.text(0), done, at).append(call.text(2)).length());
            done = at + wanted.length();
        }
        return out.append(call.text(0), done, text.length()).toString();
    }

    private static Expression joined(List<Expression> given, boolean separated) {
        Type type = given.stream().anyMatch(term -> term.type.asText().isNational()) ? Type.NVARCHAR : Type.VARCHAR;
        return Expression.of(type, Expression.all(given, type), argument -> {
            StringJoiner text = new StringJoiner(separated ? Objects.toString(argument.apply(0), "") : "");
            for (int i = separated ? 1 : 0; i < given.size(); i++) {
                if (argument.apply(i) instanceof String part) {
                    Values.requireSize(text.add(part).length());
                }
            }
            return text.toString();
        });
    }

    private static @Nullable String quoted(String name, String quote) {
        return Stream.of("[]", "''", "\"\"", "()", "<>", "{}")
                .filter(pair -> name.length() <= 128 && quote.length() == 1 && pair.contains(quote))
                .findFirst()
                .map(pair -> pair.charAt(0)
                        + name.replace(pair.substring(1), pair.substring(1).repeat(2))
                        + pair.charAt(1))
                .orElse(null);
    }

    private static @Nullable String str(Functions.Call call) {
        long width = call.has(1) ? call.whole(1) : 10;
        String text = BigDecimal.valueOf(call.real(0))
                .setScale(call.has(2) ? (int) Math.max(0, Math.min(call.whole(2), 16)) : 0, RoundingMode.HALF_UP)
                .toPlainString();
        return width < 1
                ? null
                : text.length() > width ? repeated("*", width) : repeated(" ", width - text.length()) + text;
    }

    private static byte @Nullable [] hash(String algorithm, byte[] bytes) {
        try {
            return MessageDigest.getInstance(algorithm.toUpperCase(Locale.ROOT).replace("SHA2_", "SHA-"))
                    .digest(bytes);
        } catch (NoSuchAlgorithmException unknown) {
            return null;
        }
    }
}
