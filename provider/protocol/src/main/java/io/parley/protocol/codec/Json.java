package io.parley.protocol.codec;

import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes JSON, from maps, lists, numbers, flags and null. Anything else is its text. */
public final class Json {
    private Json() {}

    public static String of(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(each -> of(each.getKey().toString()) + ":" + of(each.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        String text = value.toString();
        boolean whole = Text.isWellFormed(text);
        StringBuilder out = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit == '"' || unit == '\\') {
                out.append('\\').append(unit);
            } else if (Character.isISOControl(unit) || (!whole && Character.isSurrogate(unit))) {
                out.append(unit == '\n' ? "\\n" : "\\u" + HexFormat.of().toHexDigits(unit));
            } else {
                out.append(unit);
            }
        }
        return out.append('"').toString();
    }

    /** An object, from names and values in turn. */
    public static Map<String, @Nullable Object> object(@Nullable Object... parts) {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < parts.length; i += 2) {
            map.put(String.valueOf(parts[i]), parts[i + 1]);
        }
        return map;
    }
}
