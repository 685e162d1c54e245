package io.parley.sql.view;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Listing;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One statement's look at one database, as its transaction sees it. */
public final class Inspector {
    static final int DBO = 1;
    private static final int FIRST_OBJECT_ID = 65536;

    final Sources sources;
    final long transaction;
    final String database;
    private final Map<List<Object>, Integer> ids = new HashMap<>();

    public Inspector(Sources sources, long transaction, String database) {
        this.sources = sources;
        this.transaction = transaction;
        this.database = database;
    }

    public Inspector in(String other) {
        return new Inspector(sources, transaction, other);
    }

    public <R> R list(Listing<R> listing) {
        return sources.call(new Request.Inspect<>(listing));
    }

    /** Those that the login may see, without the broker's hidden queues. */
    public List<Entry> objects(Kind kind, @Nullable String name) {
        return list(new Listing.Objects(transaction, database, kind, name)).stream()
                .filter(entry -> kind == Kind.SUBSCRIPTION
                        || !(kind == Kind.QUEUE && entry.definition().name().startsWith("#subscription")))
                .toList();
    }

    public @Nullable Entry find(Kind kind, String name) {
        return objects(kind, name).stream()
                .filter(entry -> kind.key(entry.definition().name()).equals(kind.key(name)))
                .findFirst()
                .orElse(null);
    }

    public Listing.Identity self() {
        return list(new Listing.Self(database));
    }

    /** Null if there is no such object. */
    @Nullable
    Integer idOf(Kind kind, @Nullable String name) {
        int id = name == null
                ? 0
                : ids.computeIfAbsent(
                        List.of(kind, name), any -> list(new Listing.IdOf(transaction, database, kind, name)));
        return id == 0 ? null : id;
    }

    /** Of a user, or of dbo if there is none. */
    int principalOf(@Nullable String user) {
        return requireNonNullElse(idOf(Kind.USER, user), DBO);
    }

    /** As in SQL Server, master is 1 and msdb is 4. */
    public static int databaseId(Entry database) {
        String name = database.definition().name();
        return name.equals(BuiltIns.MASTER) ? 1 : name.equals(BuiltIns.MSDB) ? 4 : database.id() - FIRST_OBJECT_ID + 2;
    }

    static boolean isBuiltIn(Entry entry) {
        return entry.id() < FIRST_OBJECT_ID;
    }

    public static String schemaOf(Entry entry) {
        int dot = dotOf(entry);
        return dot < 0 ? Definition.User.DBO : entry.definition().name().substring(0, dot);
    }

    /** A queue's own name may have dots, as in {@code [//example.com/Orders]}. */
    private static int dotOf(Entry entry) {
        return entry.definition() instanceof Definition.Queue queue && !queue.inSchema()
                ? -1
                : entry.definition().name().indexOf('.');
    }

    public static String bareNameOf(Entry entry) {
        return entry.definition().name().substring(dotOf(entry) + 1);
    }

    /** Schemas are not stored, so an id comes from the name. */
    public static int schemaId(String schema) {
        return schema.equalsIgnoreCase(Definition.User.DBO)
                ? DBO
                : 5 + (schema.toLowerCase(Locale.ROOT).hashCode() & 0x3FFF_FFFF);
    }

    public List<String> schemas() {
        return Stream.concat(
                        Stream.of(Definition.User.DBO),
                        Stream.of(Kind.QUEUE, Kind.SCHEMA_COLLECTION)
                                .flatMap(kind -> objects(kind, null).stream())
                                .map(Inspector::schemaOf))
                .distinct()
                .toList();
    }

    /** Asks for each page when it is reached. */
    <T> Iterator<T> pages(Listing<Listing.Page<T>> first) {
        return new Iterator<>() {
            private Iterator<T> rows = Collections.emptyIterator();
            private @Nullable Listing<Listing.Page<T>> more = first;

            @Override
            public boolean hasNext() {
                while (!rows.hasNext() && more != null) {
                    Listing.Page<T> page = list(more);
                    rows = page.rows().iterator();
                    more = page.more();
                }
                return rows.hasNext();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return rows.next();
            }
        };
    }
}
