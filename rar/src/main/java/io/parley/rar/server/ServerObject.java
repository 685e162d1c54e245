package io.parley.rar.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object or class of the server's, reached by name, since the adapter's class loader cannot see its type. */
record ServerObject(@Nullable Object value) {
    private static final ClassValue<Map<String, java.lang.reflect.Member>> MEMBERS = new ClassValue<>() {
        @Override
        protected Map<String, java.lang.reflect.Member> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    /** A method of the server's threw the cause. */
    static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1;

        Thrown(Throwable cause) {
            super(cause);
        }
    }

    static ServerObject type(String name, ClassLoader loader) {
        try {
            return new ServerObject(Class.forName(name, true, loader));
        } catch (ClassNotFoundException e) {
            throw unknown("class " + name);
        }
    }

    ServerObject call(String name, @Nullable Object... arguments) {
        Class<?> type = type();
        String key = arguments.length == 0
                ? name + "()"
                : Stream.of(arguments)
                        .map(each -> each == null ? "" : each.getClass().getName())
                        .collect(Collectors.joining(",", name + "(", ")"));
        Method method = (Method) MEMBERS.get(type)
                .computeIfAbsent(
                        key,
                        any -> lineOf(type)
                                .flatMap(each -> Stream.of(each.getDeclaredMethods()))
                                .filter(each -> each.getName().equals(name)
                                        && accepts(each, arguments)
                                        && each.trySetAccessible())
                                .findFirst()
                                .orElseThrow(() -> unknown("method " + type.getName() + "." + name)));
        try {
            return new ServerObject(method.invoke(value instanceof Class ? null : value, arguments));
        } catch (InvocationTargetException e) {
            throw new Thrown(requireNonNullElse(e.getCause(), e));
        } catch (IllegalAccessException e) {
            throw unknown("accessible method " + method);
        }
    }

    ServerObject create(@Nullable Object... arguments) {
        try {
            return new ServerObject(Stream.of(type().getConstructors())
                    .filter(each -> accepts(each, arguments))
                    .findFirst()
                    .orElseThrow(NoSuchMethodException::new)
                    .newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            throw unknown("usable constructor of " + type().getName());
        }
    }

    ServerObject field(String name) {
        Class<?> type = type();
        Field field = (Field) MEMBERS.get(type)
                .computeIfAbsent(
                        name,
                        any -> lineOf(type)
                                .flatMap(each -> Stream.of(each.getDeclaredFields()))
                                .filter(each -> each.getName().equals(name) && each.trySetAccessible())
                                .findFirst()
                                .orElseThrow(() -> unknown("field " + type.getName() + "." + name)));
        try {
            return new ServerObject(field.get(value instanceof Class ? null : value));
        } catch (IllegalAccessException e) {
            throw unknown("accessible field " + field);
        }
    }

    /** Whether it is of a class whose full name ends so, or extends one. */
    boolean is(String ending) {
        return value != null && lineOf(type()).anyMatch(each -> each.getName().endsWith(ending));
    }

    /**
     * Whether it is one of Parley's objects. It goes by name, since another deployment of the adapter has other
     * classes.
     */
    boolean isParleys() {
        return type().getName().startsWith("io.parley.rar.");
    }

    boolean isNull() {
        return value == null;
    }

    <T> T as(Class<T> type) {
        return type.cast(requireNonNull(value));
    }

    List<ServerObject> items() {
        return Stream.of(as(Collection.class).toArray()).map(ServerObject::new).toList();
    }

    ClassLoader loader() {
        return type().getClassLoader();
    }

    /** The database's own words are in the last cause that has any. */
    static SQLException asSql(Thrown failure) {
        return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(16)
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast)
                .reduce((outer, inner) -> inner)
                .orElseGet(() -> new SQLException(failure.getMessage(), failure));
    }

    private Class<?> type() {
        if (value == null) {
            throw unknown("object where one was expected");
        }
        return value instanceof Class<?> type ? type : value.getClass();
    }

    private static Stream<Class<?>> lineOf(Class<?> type) {
        return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    private static boolean accepts(java.lang.reflect.Executable target, @Nullable Object[] arguments) {
        Class<?>[] types = target.getParameterTypes();
        return types.length == arguments.length
                && IntStream.range(0, types.length)
                        .allMatch(i -> arguments[i] == null
                                || java.lang.invoke.MethodType.methodType(types[i])
                                        .wrap()
                                        .returnType()
                                        .isInstance(arguments[i]));
    }

    private static BrokerException unknown(String what) {
        return new BrokerException(
                Errors.UNSUPPORTED,
                "This version of the application server has no " + what
                        + ", so Parley cannot see a transaction's data sources. Use a version that the manual names, or accept repeats with the adapter's setting nonAtomic=*.");
    }
}
