package io.parley.protocol.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a record, or a sealed family of {@link Tag tagged} records, field by field in declaration order.
 *
 * <p>A record is written with its field count, so a later release may append fields: in older bytes they read as
 * zero, false, null or empty. Fields and enum constants are never reordered or removed. Thread-safe.
 */
public final class Codec<T> {

    private final Class<T> type;
    private final Shape shape;

    private Codec(Class<T> type, Type shaped) {
        this.type = type;
        this.shape = shapeOf(shaped);
    }

    public static <T> Codec<T> of(Class<T> type) {
        return new Codec<>(type, type);
    }

    /** For a type that is known only by reflection. */
    public static Codec<Object> ofType(Type type) {
        return new Codec<>(Object.class, type);
    }

    public void write(T value, ByteWriter out) {
        shape.writer.accept(requireNonNull(value), out);
    }

    public byte[] encode(T value) {
        ByteWriter out = new ByteWriter(256);
        write(value, out);
        return out.toByteArray();
    }

    public T read(ByteReader in) {
        return type.cast(shape.reader.apply(in));
    }

    record Shape(BiConsumer<Object, ByteWriter> writer, Function<ByteReader, Object> reader) {}

    private static Shape shapeOf(Type type) {
        if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
            return listOf(shapeOf(list.getActualTypeArguments()[0]));
        }
        Class<?> raw = (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
        if (raw == long.class || raw == Long.class) {
            return new Shape((value, out) -> out.writeVarLong((Long) value), ByteReader::readVarLong);
        } else if (raw == int.class) {
            return new Shape((value, out) -> out.writeVarLong((Integer) value), in -> (int) in.readVarLong());
        } else if (raw == boolean.class || raw == Boolean.class) {
            return new Shape((value, out) -> out.writeByte((Boolean) value ? 1 : 0), in -> in.readByte() != 0);
        } else if (raw == String.class) {
            return new Shape((value, out) -> out.writeString((String) value), ByteReader::readString);
        } else if (raw == byte[].class) {
            return new Shape((value, out) -> out.writeBytes((byte[]) value), ByteReader::readBytes);
        } else if (raw == UUID.class) {
            return new Shape(Codec::writeUuid, in -> new UUID(in.readFixedLong(), in.readFixedLong()));
        } else if (raw.isEnum()) {
            return enumOf(raw);
        } else if (raw.isRecord()) {
            return recordOf(raw);
        } else if (raw.isSealed()) {
            return familyOf(raw);
        }
        throw new IllegalArgumentException(raw + " has no encoding");
    }

    private static void writeUuid(Object value, ByteWriter out) {
        out.writeFixedLong(((UUID) value).getMostSignificantBits());
        out.writeFixedLong(((UUID) value).getLeastSignificantBits());
    }

    private static Shape listOf(Shape element) {
        return new Shape(
                (value, out) -> {
                    out.writeVarLong(((List<?>) value).size());
                    ((List<?>) value).forEach(item -> element.writer.accept(item, out));
                },
                in -> {
                    int count = in.readCount();
                    if (count == 0) {
                        return List.of();
                    }
                    List<Object> items = new ArrayList<>();
                    for (int left = count; left > 0; left--) {
                        items.add(element.reader.apply(in));
                    }
                    return Collections.unmodifiableList(items);
                });
    }

    @SuppressWarnings("EnumOrdinal") // the format test pins the order of constants
    private static Shape enumOf(Class<?> type) {
        Object[] constants = type.getEnumConstants();
        return new Shape((value, out) -> out.writeByte(((Enum<?>) value).ordinal()), in -> {
            int ordinal = in.readByte();
            if (ordinal >= constants.length) {
                throw unknown(type, "value " + ordinal);
            }
            return constants[ordinal];
        });
    }

    /** The tagged records of a family, however deeply its interfaces nest. */
    public static List<Class<?>> membersOf(Class<?> family) {
        return family.isSealed()
                ? Stream.of(family.getPermittedSubclasses())
                        .flatMap(each -> membersOf(each).stream())
                        .distinct()
                        .toList()
                : family.isAnnotationPresent(Tag.class) ? List.of(family) : List.of();
    }

    private static Shape familyOf(Class<?> family) {
        @Nullable Shape[] shapes = new Shape[256];
        IdentityHashMap<Class<?>, Integer> tags = new IdentityHashMap<>();
        for (Class<?> member : membersOf(family)) {
            int tag = member.getAnnotation(Tag.class).value();
            tags.put(member, tag);
            if (shapes[tag] != null) {
                throw new IllegalArgumentException(family + " uses tag " + tag + " twice");
            }
            shapes[tag] = shapeOf(member);
        }
        return new Shape(
                (value, out) -> {
                    int tag = requireNonNull(tags.get(value.getClass()), "a record without a tag");
                    out.writeByte(tag);
                    requireNonNull(shapes[tag]).writer.accept(value, out);
                },
                in -> {
                    int tag = in.readByte();
                    Shape member = shapes[tag];
                    if (member == null) {
                        throw unknown(family, "tag " + tag);
                    }
                    return member.reader.apply(in);
                });
    }

    private static Shape recordOf(Class<?> type) {
        RecordLayout layout = new RecordLayout(type, Codec::shapeOf);
        return new Shape(layout::write, layout::read);
    }

    static FormatException unknown(Class<?> type, String what) {
        return new FormatException(
                type.getSimpleName() + " has no " + what + "; the bytes may come from a newer release of Parley");
    }
}
