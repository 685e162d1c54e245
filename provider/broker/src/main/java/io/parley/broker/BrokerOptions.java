package io.parley.broker;

import io.parley.engine.Settings;
import io.parley.engine.catalog.Address;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How an embedded broker runs.
 *
 * @param directory null for one in memory
 * @param listen where it accepts links from other instances, if anywhere
 */
record BrokerOptions(@Nullable Path directory, @Nullable Address listen, Settings settings) {
    private static final Pattern TIME = Pattern.compile("(\\d{1,9})(ms|s|m|h)");

    static BrokerOptions of(@Nullable Path directory, Map<String, String> options) {
        String listen = options.getOrDefault("listen", "off");
        Address address = Address.parse(listen);
        if (address == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The option listen must be HOST:PORT or off, not '" + listen + "'.");
        }
        boolean off = listen.equalsIgnoreCase("off");
        if (!off && directory == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "A broker in memory has no certificate, so cannot listen. Use file:DIR.");
        }
        Settings settings = new Settings(
                millis(options, "idleTimeout", Settings.DEFAULTS.idleMillis()),
                millis(options, "closedRetention", Settings.DEFAULTS.closedRetentionMillis()));
        return new BrokerOptions(directory, off ? null : address, settings);
    }

    /** Refuses to join a running broker under options that it does not have. Those not given are no conflict. */
    void checkAgainst(BrokerOptions running, Map<String, String> given, String location) {
        Map<String, Boolean> same = Map.of(
                "listen", Objects.equals(listen, running.listen),
                "idleTimeout", settings.idleMillis() == running.settings.idleMillis(),
                "closedRetention", settings.closedRetentionMillis() == running.settings.closedRetentionMillis());
        for (String option : given.keySet()) {
            if (!same.getOrDefault(option, true)) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "The broker at " + location + " is already running with another value for " + option
                                + ". Give the same one, or none.");
            }
        }
    }

    private static long millis(Map<String, String> options, String option, long absent) {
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
}
