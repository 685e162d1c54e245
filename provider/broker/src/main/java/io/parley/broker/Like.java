package io.parley.broker;

import java.util.Arrays;
import java.util.stream.IntStream;

/** SQL's LIKE, in time no worse than the pattern's length times the text's. A regular expression could take for ever. */
final class Like {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private final int[] pattern;

    /** @param escape a code point, or -1 */
    Like(String text, int escape) {
        IntStream.Builder parts = IntStream.builder();
        boolean escaped = false;
        for (int point : text.codePoints().toArray()) {
            if (escaped || point != escape) {
                parts.add(escaped ? point : point == '%' ? ANY_RUN : point == '_' ? ANY_ONE : point);
            }
            escaped = !escaped && point == escape;
        }
        pattern = (escaped ? parts.add(escape) : parts).build().toArray();
    }

    int length() {
        return pattern.length;
    }

    boolean matches(String value) {
        int[] text = value.codePoints().toArray();
        int at = 0;
        int part = 0;
        int runPart = -1;
        int runEnd = 0;
        while (at < text.length) {
            if (part < pattern.length && pattern[part] == ANY_RUN) {
                runPart = part++;
                runEnd = at;
            } else if (part < pattern.length && (pattern[part] == ANY_ONE || pattern[part] == text[at])) {
                part++;
                at++;
            } else if (runPart >= 0) {
                part = runPart + 1;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(pattern, part, pattern.length).allMatch(left -> left == ANY_RUN);
    }
}
