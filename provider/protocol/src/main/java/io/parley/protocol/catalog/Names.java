package io.parley.protocol.catalog;

import java.util.UUID;

/** The names of the queues and topics that the broker makes. No statement can use one, as they begin with '#'. */
public final class Names {
    private static final String TEMPORARY = "#temporary-";

    private Names() {}

    public static boolean isHidden(String name) {
        return name.startsWith("#");
    }

    public static boolean isTemporary(String name) {
        return name.startsWith(TEMPORARY);
    }

    public static String temporary(UUID id) {
        return TEMPORARY + id;
    }

    public static String subscription(UUID id) {
        return "#subscription-" + id;
    }
}
