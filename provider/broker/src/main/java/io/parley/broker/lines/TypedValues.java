package io.parley.broker.lines;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.parley.jms.message.Header;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Values with their JMS types. Text, truth and null stand as they are, and the others as in {@code {"long": 5}}. */
final class TypedValues {
    private TypedValues() {}

    static JsonElement write(Header.Property property) {
        Object value = property.value();
        if (value == null) {
            return JsonNull.INSTANCE;
        } else if (value instanceof String text) {
            return new JsonPrimitive(text);
        } else if (value instanceof Boolean truth) {
            return new JsonPrimitive(truth);
        }
        JsonObject typed = new JsonObject();
        String name = property.type().name().toLowerCase(Locale.ROOT);
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            typed.addProperty(name, number);
        } else {
            typed.addProperty(
                    name, value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString());
        }
        return typed;
    }

    /** A bare number is an int if it can be, and else a long or a double. */
    static @Nullable Object read(String name, JsonElement given) {
        try {
            if (given.isJsonNull()) {
                return null;
            } else if (given instanceof JsonPrimitive bare) {
                return bare.isString()
                        ? bare.getAsString()
                        : bare.isBoolean() ? (Object) bare.getAsBoolean() : number(bare.getAsString());
            } else if (given instanceof JsonObject typed && typed.size() == 1) {
                String type = typed.keySet().iterator().next();
                if (typed.get(type) instanceof JsonPrimitive value) {
                    return parse(type, value.getAsString());
                }
            }
        } catch (IllegalArgumentException e) {
            throw new BadLine(
                    "The value of '" + name + "' is out of its type's range, or that is no type: "
                            + given.toString().replaceFirst("(?s)(.{80}).+", "$1…") + ". Give another type, or text.",
                    e);
        }
        throw new BadLine(
                "The value of '" + name + "' must be text, a number, true, false, or as in {\"long\": 5}.", null);
    }

    private static Object number(String text) {
        if (!text.matches("-?\\d+")) {
            return Double.valueOf(text);
        }
        long whole = Long.parseLong(text);
        return whole == (int) whole ? (Object) (int) whole : (Object) whole;
    }

    private static Object parse(String type, String text) {
        if (type.equals("char") && text.length() == 1) {
            return text.charAt(0);
        }
        return switch (type) {
            case "byte" -> (Object) Byte.valueOf(text);
            case "short" -> Short.valueOf(text);
            case "int" -> Integer.valueOf(text);
            case "long" -> Long.valueOf(text);
            case "float" -> Float.valueOf(text);
            case "double" -> Double.valueOf(text);
            case "bytes" -> Base64.getDecoder().decode(text);
            default -> throw new IllegalArgumentException(type);
        };
    }
}
