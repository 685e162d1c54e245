package io.parley.protocol.catalog;

/** Users' names and text, as they must stand in a statement. */
public final class Quoting {
    private Quoting() {}

    public static String name(String name) {
        return "[" + name.replace("]", "]]") + "]";
    }

    public static String text(Object text) {
        return "N'" + text.toString().replace("'", "''") + "'";
    }
}
