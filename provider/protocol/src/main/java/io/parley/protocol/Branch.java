package io.parley.protocol;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An XA branch id as a value. The two ids are in hexadecimal. */
public record Branch(int format, String globalId, String qualifier) {
    /** Reads what {@link #toString} gives. */
    public static Branch parse(String text) {
        Matcher parts = Pattern.compile("(-?\\d{1,10}):((?:[0-9a-f]{2}){0,64}):((?:[0-9a-f]{2}){0,64})")
                .matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "'" + text + "' is not an XID. Copy one from the list, as FORMAT:GLOBAL:BRANCH.");
        }
        return new Branch((int) Long.parseLong(parts.group(1)), parts.group(2), parts.group(3));
    }

    /** What all branches of one global transaction share. */
    public String global() {
        return format + ":" + globalId;
    }

    @Override
    public String toString() {
        return global() + ":" + qualifier;
    }
}
