package io.parley.sql.h2;

import io.parley.sql.value.Casts;
import io.parley.sql.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.util.UUID;
import org.h2.util.JSR310Utils;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueBoolean;
import org.h2.value.ValueDecfloat;
import org.h2.value.ValueDouble;
import org.h2.value.ValueNull;
import org.h2.value.ValueUuid;
import org.h2.value.ValueVarbinary;
import org.h2.value.ValueVarchar;
import org.h2.value.ValueVarcharIgnoreCase;
import org.jspecify.annotations.Nullable;

/** Between a script's values and H2's. */
final class Conversions {
    private Conversions() {}

    static Value toH2(@Nullable Object value, Type type) {
        if (value == null) {
            return ValueNull.INSTANCE;
        } else if (value instanceof Long number) {
            return ValueBigint.get(number);
        } else if (value instanceof String text) {
            return type.exact() ? ValueVarchar.get(text) : ValueVarcharIgnoreCase.get(text);
        } else if (value instanceof UUID id) {
            return ValueUuid.get(id);
        } else if (value instanceof byte[] bytes) {
            return ValueVarbinary.getNoCopy(bytes);
        } else if (value instanceof LocalDateTime time) {
            return JSR310Utils.localDateTimeToValue(time);
        } else if (value instanceof BigDecimal number) {
            return ValueDecfloat.get(number);
        }
        return value instanceof Double number ? ValueDouble.get(number) : ValueBoolean.get((Boolean) value);
    }

    static @Nullable Object fromH2(Value value, Type type) {
        if (value.getValueType() == Value.NULL) {
            return null;
        }
        return switch (type.family()) {
            case CONDITION -> value.getBoolean();
            case DECIMAL -> value.getBigDecimal().setScale(type.scale(), RoundingMode.HALF_UP);
            case FLOAT -> Casts.requireFinite(value.getDouble());
            case UNIQUEIDENTIFIER -> value.convertToUuid().getUuid();
            case BINARY, VARBINARY -> value.getBytesNoCopy();
            case TIME, DATE, DATETIME, DATETIME2 -> JSR310Utils.valueToLocalDateTime(value, null);
            default -> type.isInteger() ? (Object) value.getLong() : value.getString();
        };
    }
}
