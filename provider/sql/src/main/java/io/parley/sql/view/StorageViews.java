package io.parley.sql.view;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Listing;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.sql.value.RowSource;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** SQL Server keeps a queue in an internal table, and scripts read its depth from that table's row count. */
final class StorageViews {
    private static final int FIRST_TABLE_ID = 1_000_000_000;

    private StorageViews() {}

    /** @param parent a table's queue; otherwise 0 */
    private record Item(
            String name,
            int id,
            int parent,
            String schema,
            String type,
            String description,
            Entry entry,
            LongSupplier rows) {}

    static Map<String, Function<Inspector, RowSource>> all() {
        return Map.of(
                "objects", in -> objects(() -> Stream.concat(queues(in), tables(in))),
                "internal_tables",
                        in -> objects(() -> tables(in).filter(table -> table.parent != 0))
                                .integer("parent_id", Item::parent)
                                .integer("internal_type", any -> 201)
                                .text("internal_type_desc", any -> "QUEUE_MESSAGES"),
                "partitions",
                        in -> View.of(() -> tables(in).toList())
                                .integer("object_id", Item::id)
                                .integer("index_id", any -> 1)
                                .integer("partition_number", any -> 1)
                                .bigint("rows", table -> table.rows.getAsLong()));
    }

    private static View<Item> objects(Supplier<Stream<Item>> items) {
        return View.of(() -> items.get().toList())
                .text("name", Item::name)
                .integer("object_id", Item::id)
                .integer("principal_id", any -> null)
                .integer("schema_id", item -> Inspector.schemaId(item.schema))
                .integer("parent_object_id", Item::parent)
                .code("type", false, Item::type)
                .text("type_desc", Item::description)
                .time("create_date", item -> item.entry.createdMillis())
                .time("modify_date", item -> item.entry.modifiedMillis())
                .bit("is_ms_shipped", item -> item.id >= FIRST_TABLE_ID || Inspector.isBuiltIn(item.entry));
    }

    private static Stream<Item> queues(Inspector in) {
        return in.objects(Kind.QUEUE, null).stream()
                .map(queue -> new Item(
                        Inspector.bareNameOf(queue),
                        queue.id(),
                        0,
                        Inspector.schemaOf(queue),
                        "SQ",
                        "SERVICE_QUEUE",
                        queue,
                        () -> 0));
    }

    private static Stream<Item> tables(Inspector in) {
        Item outbound = new Item(
                "sysxmitqueue",
                FIRST_TABLE_ID,
                0,
                "sys",
                "S ",
                "SYSTEM_TABLE",
                requireNonNull(in.find(Kind.DATABASE, in.database)),
                () -> in.list(new Listing.MessageCount(in.database, null)));
        return Stream.concat(
                Stream.of(outbound),
                in.list(new Listing.Queues(in.database)).stream()
                        .map(queue -> new Item(
                                "queue_messages_" + queue.entry().id(),
                                FIRST_TABLE_ID + queue.entry().id(),
                                queue.entry().id(),
                                "sys",
                                "IT",
                                "INTERNAL_TABLE",
                                queue.entry(),
                                () -> queue.load().messages())));
    }
}
