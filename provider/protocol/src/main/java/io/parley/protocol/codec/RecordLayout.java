package io.parley.protocol.codec;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the fields of one kind of record. Every request, answer and log record passes here, so all fields of a
 * kind are joined into one method handle, which the JIT compiles like code written by hand. Thread-safe.
 */
final class RecordLayout {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    private final Class<?> type;
    private final RecordComponent[] components;
    private final Field[] fields;

    /** How many fields are written even if they are null. */
    private final int required;

    // Made at first use, since a short command uses few kinds. Two threads that both make one do no harm.
    private volatile @Nullable MethodHandle writer;
    private volatile @Nullable MethodHandle reader;

    /** @param absent what it reads as in bytes from before it existed */
    private record Field(
            String label,
            int index,
            Codec.Shape shape,
            boolean nullable,
            @Nullable Object absent) {}

    RecordLayout(Class<?> type, Function<Type, Codec.Shape> shapes) {
        this.type = type;
        components = type.getRecordComponents();
        fields = new Field[components.length];
        for (int i = 0; i < fields.length; i++) {
            RecordComponent component = components[i];
            component.getAccessor().setAccessible(true);
            fields[i] = new Field(
                    type.getSimpleName() + " lacks its " + component.getName(),
                    i,
                    shapes.apply(component.getGenericType()),
                    component.getAnnotatedType().isAnnotationPresent(Nullable.class),
                    Map.<Class<?>, Object>of(long.class, 0L, int.class, 0, boolean.class, false, List.class, List.of())
                            .get(component.getType()));
        }
        int count = components.length;
        while (count > 0 && components[count - 1].isAnnotationPresent(Appended.class)) {
            count--;
        }
        required = count;
    }

    void write(Object record, ByteWriter out) {
        try {
            int count = fields.length;
            while (count > required && components[count - 1].getAccessor().invoke(record) == null) {
                count--;
            }
            out.writeByte(count);
            MethodHandle known = writer;
            (known == null ? joinWriters() : known).invokeExact(record, out, count);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalArgumentException("cannot read " + type, e);
        }
    }

    Object read(ByteReader in) {
        int count = in.readByte();
        if (count > fields.length) {
            throw Codec.unknown(type, "field " + count);
        }
        try {
            MethodHandle known = reader;
            return (Object) (known == null ? joinReaders() : known).invokeExact(in, count);
        } catch (FormatException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new FormatException(type.getSimpleName() + " holds values that it cannot have", e);
        }
    }

    /** Takes the record, the writer and the count of fields. */
    private MethodHandle joinWriters() throws ReflectiveOperationException {
        MethodHandle all = MethodHandles.empty(methodType(void.class, Object.class, ByteWriter.class, int.class));
        for (int i = fields.length - 1; i >= 0; i--) {
            Class<?> kind = kindOf(i);
            MethodHandle write = LOOKUP.findStatic(
                            RecordLayout.class,
                            "writeField",
                            methodType(void.class, Field.class, kind, ByteWriter.class, int.class))
                    .bindTo(fields[i]);
            MethodHandle value = LOOKUP.unreflect(components[i].getAccessor()).asType(methodType(kind, Object.class));
            all = MethodHandles.foldArguments(all, MethodHandles.filterArguments(write, 0, value));
        }
        writer = all;
        return all;
    }

    /** Takes the reader and the count of fields. Each fold runs before those within it, so the first field's is outermost. */
    private MethodHandle joinReaders() throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor(
                Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        MethodHandle all = MethodHandles.dropArguments(
                LOOKUP.unreflectConstructor(constructor), fields.length, ByteReader.class, int.class);
        for (int i = fields.length - 1; i >= 0; i--) {
            Class<?> kind = kindOf(i);
            MethodHandle read = LOOKUP.findStatic(
                            RecordLayout.class,
                            kind == long.class ? "readNumber" : "readField",
                            methodType(kind, Field.class, ByteReader.class, int.class))
                    .bindTo(fields[i]);
            all = MethodHandles.foldArguments(
                    all,
                    i,
                    MethodHandles.explicitCastArguments(read, read.type().changeReturnType(components[i].getType())));
        }
        all = all.asType(methodType(Object.class, ByteReader.class, int.class));
        reader = all;
        return all;
    }

    /** Numbers go unboxed. */
    private Class<?> kindOf(int index) {
        Class<?> declared = components[index].getType();
        return declared == long.class || declared == int.class ? long.class : Object.class;
    }

    static void writeField(Field field, long value, ByteWriter out, int count) {
        if (field.index < count) {
            out.writeVarLong(value);
        }
    }

    static void writeField(Field field, @Nullable Object value, ByteWriter out, int count) {
        if (field.index >= count) {
            return;
        }
        if (field.nullable) {
            out.writeByte(value == null ? 0 : 1);
        }
        if (value != null || !field.nullable) {
            field.shape.writer().accept(requireNonNull(value, field.label), out);
        }
    }

    static long readNumber(Field field, ByteReader in, int count) {
        return field.index < count ? in.readVarLong() : 0;
    }

    static @Nullable Object readField(Field field, ByteReader in, int count) {
        if (field.index < count) {
            return field.nullable && in.readByte() == 0
                    ? null
                    : field.shape.reader().apply(in);
        }
        if (field.absent == null && !field.nullable) {
            throw new FormatException(field.label);
        }
        return field.absent;
    }
}
