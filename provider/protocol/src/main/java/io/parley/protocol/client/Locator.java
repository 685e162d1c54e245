package io.parley.protocol.client;

import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A name with options, as in provider URLs and destinations: {@code name?option=value&option=value}. */
public record Locator(String name, Map<String, String> options) {
    private static final Pattern TIME = Pattern.compile("(\\d{1,9})(ms|s|m|h)");
    private static final Pattern ESCAPE = Pattern.compile("(?i)%(20|25|26|3F)");

    /** In names and values, %20, %25, %26 and %3F stand for a blank, %, &amp; and ?. */
    public static Locator parse(String text, List<String> known, int errorNumber) {
        int mark = text.indexOf('?');
        Map<String, String> options = new LinkedHashMap<>();
        for (String pair :
                mark < 0 ? List.<String>of() : List.of(text.substring(mark + 1).split("&", -1))) {
            int equals = pair.indexOf('=');
            String option = equals < 0 ? pair : pair.substring(0, equals);
            if (equals < 0 || !known.contains(option) || options.containsKey(option)) {
                throw new BrokerException(
                        errorNumber,
                        "'" + text + "' has the unknown, repeated or empty option '" + option + "'. The options are "
                                + String.join(", ", known) + ", each as option=value." + NearMiss.hint(option, known));
            }
            options.put(option, unescape(pair.substring(equals + 1)));
        }
        return new Locator(unescape(mark < 0 ? text : text.substring(0, mark)), options);
    }

    public long millis(String option, long absent) {
        String text = options.get(option);
        if (text == null) {
            return absent;
        }
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The option " + option + " must be a time such as 500ms, 30s, 5m or 2h, not '" + text + "'.");
        }
        return Long.parseLong(time.group(1))
                * switch (time.group(2)) {
                    case "h" -> 3_600_000L;
                    case "m" -> 60_000L;
                    case "s" -> 1000L;
                    default -> 1L;
                };
    }

    public int count(String option, int absent) {
        String text = options.getOrDefault(option, Integer.toString(absent));
        if (!text.matches("\\d{1,9}")) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The option " + option + " must be a whole number, not '" + text + "'.");
        }
        return Integer.parseInt(text);
    }

    public boolean isOn(String option, boolean absent, int errorNumber) {
        String value = options.get(option);
        return switch (value == null ? String.valueOf(absent) : value.toLowerCase(Locale.ROOT)) {
            case "on", "true" -> true;
            case "off", "false" -> false;
            default ->
                throw new BrokerException(
                        errorNumber, "The option " + option + " must be on or off, not '" + value + "'.");
        };
    }

    private static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPE.matcher(text)
                        .replaceAll(escape -> String.valueOf((char) Integer.parseInt(escape.group(1), 16)));
    }
}
