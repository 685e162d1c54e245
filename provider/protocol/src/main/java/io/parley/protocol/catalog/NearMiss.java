package io.parley.protocol.catalog;

import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the name that a user probably meant. */
public final class NearMiss {
    private NearMiss() {}

    /** A candidate that differs in letter case alone or, failing that, also by one edit or one swap. */
    public static @Nullable String of(String name, Collection<String> candidates) {
        String wanted = name.toLowerCase(Locale.ROOT);
        String near = null;
        for (String candidate : candidates) {
            String other = candidate.toLowerCase(Locale.ROOT);
            if (candidate.equals(name)) {
                continue;
            }
            if (other.equals(wanted)) {
                return candidate;
            }
            if (near == null && oneEditApart(wanted, other)) {
                near = candidate;
            }
        }
        return near;
    }

    /** A sentence to append to an error, or nothing. */
    public static String hint(String name, Collection<String> candidates) {
        String near = of(name, candidates);
        return near == null ? "" : " Did you mean '" + near + "'?";
    }

    private static boolean oneEditApart(String a, String b) {
        int start = 0;
        int endA = a.length();
        int endB = b.length();
        while (start < endA && start < endB && a.charAt(start) == b.charAt(start)) {
            start++;
        }
        while (endA > start && endB > start && a.charAt(endA - 1) == b.charAt(endB - 1)) {
            endA--;
            endB--;
        }
        boolean swapped = endA - start == 2
                && endB - start == 2
                && a.charAt(start) == b.charAt(start + 1)
                && a.charAt(start + 1) == b.charAt(start);
        return swapped || (endA - start <= 1 && endB - start <= 1);
    }
}
