package io.parley.protocol.error;

/** Counts in sentences. */
public final class Plural {
    private Plural() {}

    /** As in "1 message" and "2 messages". */
    public static String of(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
