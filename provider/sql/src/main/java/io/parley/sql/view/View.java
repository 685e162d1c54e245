package io.parley.sql.view;

import io.parley.sql.value.Casts;
import io.parley.sql.value.Collation;
import io.parley.sql.value.Dates;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Rows made from objects, a column at a time. */
public final class View<T> implements RowSource {
    private static final Type TEXT = Type.NVARCHAR.sized(4000);

    private final List<Column> columns = new ArrayList<>();
    private final List<Function<T, @Nullable Object>> getters = new ArrayList<>();
    private final Map<String, Function<Object, Iterator<T>>> finders = new HashMap<>();
    private final Supplier<Iterator<T>> all;
    private boolean large;
    private @Nullable LongSupplier counter;
    private @Nullable String order;

    View(Supplier<Iterator<T>> all) {
        this.all = all;
    }

    static <T> View<T> of(Supplier<? extends Collection<T>> rows) {
        return new View<>(() -> rows.get().iterator());
    }

    /** Flags become 0 and 1, and any other value of a text column its text. */
    View<T> add(String name, Type type, Function<T, @Nullable Object> getter) {
        columns.add(new Column(name, type));
        getters.add(row -> {
            Object value = getter.apply(row);
            if (value instanceof Boolean flag) {
                return flag ? 1L : 0L;
            } else if (value instanceof Integer number) {
                return number.longValue();
            }
            if (value == null || !type.isText()) {
                return value;
            }
            String text = value instanceof UUID ? Casts.show(value, Type.GUID) : value.toString();
            return text.length() > type.length() ? text.substring(0, type.length()) : text;
        });
        return this;
    }

    View<T> text(String name, Function<T, @Nullable Object> getter) {
        return add(name, name.equals("name") ? Type.SYSNAME : TEXT, getter);
    }

    /** The name of a service, contract or message type. */
    View<T> exact(String name, Function<T, @Nullable Object> getter) {
        return exact(name, 256, getter);
    }

    View<T> exact(String name, int length, Function<T, @Nullable Object> getter) {
        return add(name, Type.NVARCHAR.sized(length).collated(Collation.BINARY), getter);
    }

    View<T> small(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.SMALLINT, getter);
    }

    View<T> tiny(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.TINYINT, getter);
    }

    /** Says that these columns are never NULL. */
    View<T> required(String... names) {
        columns.replaceAll(column ->
                List.of(names).contains(column.name()) ? new Column(column.name(), column.type(), false) : column);
        return this;
    }

    View<T> integer(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.INT, getter);
    }

    View<T> bigint(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.BIGINT, getter);
    }

    View<T> bit(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.BIT, getter);
    }

    View<T> guid(String name, Function<T, @Nullable Object> getter) {
        return add(name, Type.GUID, getter);
    }

    /** An unset time is 1900-01-01. */
    View<T> time(String name, ToLongFunction<T> millis) {
        return add(name, Type.DATETIME, row -> Dates.ofMillis(millis.applyAsLong(row)));
    }

    View<T> code(String name, boolean national, Function<T, @Nullable Object> getter) {
        return add(name, Type.of(national ? Type.Family.NCHAR : Type.Family.CHAR, 2, 0), getter);
    }

    View<T> foundBy(String column, Function<Object, Iterator<T>> finder) {
        finders.put(column, finder);
        return this;
    }

    View<T> large(@Nullable String sortedBy, @Nullable LongSupplier count) {
        large = true;
        order = sortedBy;
        counter = count;
        return this;
    }

    public IntFunction<@Nullable Object> valuesOf(T row) {
        return column -> getters.get(column).apply(row);
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Iterator<IntFunction<@Nullable Object>> scan() {
        return valuesOfEach(all.get());
    }

    @Override
    public @Nullable Function<Object, Iterator<IntFunction<@Nullable Object>>> finder(int column) {
        Function<Object, Iterator<T>> finder = finders.get(columns.get(column).name());
        return finder == null ? null : value -> valuesOfEach(finder.apply(value));
    }

    @Override
    public boolean isLarge() {
        return large;
    }

    @Override
    public @Nullable LongSupplier counter() {
        return counter;
    }

    @Override
    public @Nullable String order() {
        return order;
    }

    private Iterator<IntFunction<@Nullable Object>> valuesOfEach(Iterator<T> rows) {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false)
                .map(this::valuesOf)
                .iterator();
    }
}
