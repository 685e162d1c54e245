package io.parley.protocol.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The host and port of a route or a listener. */
public record Address(String host, int port) {
    public static final int DEFAULT_PORT = 4022;

    private static final Pattern FORM =
            Pattern.compile("(?i)(?:tcp://)?(?:\\[([0-9a-f:.]+)]|([\\p{L}\\p{N}._-]+))(?::(\\d{1,5}))?/?");

    /** Reads {@code [TCP://]host[:port][/]}; null if the text is anything else. */
    public static @Nullable Address parse(String text) {
        return parse(text, DEFAULT_PORT);
    }

    public static @Nullable Address parse(String text, int defaultPort) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            return null;
        }
        int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
        String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
        return port > 65535 ? null : new Address(host.toLowerCase(Locale.ROOT), port);
    }

    /** Reads addresses between commas, of which at most one answers at a time; none if any is something else. */
    public static List<Address> parseAll(String text) {
        List<Address> all = new ArrayList<>();
        for (String each : text.split(",", -1)) {
            Address address = parse(each);
            if (address == null || address.port == 0) {
                return List.of();
            }
            all.add(address);
        }
        return all;
    }

    @Override
    public String toString() {
        return "TCP://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
