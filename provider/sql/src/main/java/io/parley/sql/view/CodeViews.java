package io.parley.sql.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.SchemaObject;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of schemas, procedures and functions. */
final class CodeViews {
    private CodeViews() {}

    static Map<String, Function<Inspector, RowSource>> all() {
        Map<String, Function<Inspector, RowSource>> views = new HashMap<>();
        views.put(
                "schemas",
                in -> View.of(in::schemas)
                        .text("name", name -> name)
                        .integer("schema_id", Inspector::schemaId)
                        .integer("principal_id", name -> in.principalOf(ownerOf(name, in))));
        views.put(
                "INFORMATION_SCHEMA.SCHEMATA",
                in -> View.of(in::schemas)
                        .text("CATALOG_NAME", any -> in.database)
                        .text("SCHEMA_NAME", name -> name)
                        .text("SCHEMA_OWNER", name -> ownerOf(name, in)));
        views.put("sql_modules", CodeViews::modules);
        views.put("all_sql_modules", CodeViews::modules);
        views.put(
                "syscomments",
                in -> View.of(() -> code(in))
                        .integer("id", Entry::id)
                        .integer("colid", any -> 1)
                        .add("text", Type.NVARCHAR, CodeViews::textOf));
        views.put("parameters", CodeViews::parameters);
        views.put("INFORMATION_SCHEMA.ROUTINES", in -> {
            View<Entry> view = View.of(() -> code(in));
            Stream.of("SPECIFIC_", "ROUTINE_")
                    .forEach(prefix -> view.text(prefix + "CATALOG", any -> in.database)
                            .text(prefix + "SCHEMA", Inspector::schemaOf)
                            .text(prefix + "NAME", Inspector::bareNameOf));
            return view.text("ROUTINE_TYPE", entry -> entry.definition().kind())
                    .text("ROUTINE_DEFINITION", CodeViews::textOf)
                    .time("CREATED", Entry::createdMillis)
                    .time("LAST_ALTERED", Entry::modifiedMillis);
        });
        // So that a script's guard against its own tables finds none.
        Stream.of("INFORMATION_SCHEMA.TABLES", "INFORMATION_SCHEMA.VIEWS", "INFORMATION_SCHEMA.COLUMNS")
                .forEach(name -> views.put(name, in -> {
                    View<Entry> view = View.of(List::of);
                    Stream.of("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "TABLE_TYPE", "COLUMN_NAME")
                            .forEach(column -> view.text(column, any -> null));
                    return view;
                }));
        return views;
    }

    static List<Entry> code(Inspector in) {
        return Stream.of(Kind.PROCEDURE, Kind.FUNCTION)
                .flatMap(kind -> in.objects(kind, null).stream())
                .toList();
    }

    /** Null if the login may not see it. */
    static @Nullable String textOf(Entry entry) {
        return entry.definition() instanceof SchemaObject.Code code
                        && !code.text().isEmpty()
                ? code.text()
                : null;
    }

    private static String ownerOf(String schema, Inspector in) {
        Entry entry = in.find(Kind.SCHEMA, schema);
        return requireNonNullElse(
                entry == null ? null : ((SchemaObject.Schema) entry.definition()).owner(), Definition.User.DBO);
    }

    private static RowSource modules(Inspector in) {
        return View.of(() -> code(in))
                .integer("object_id", Entry::id)
                .add("definition", Type.NVARCHAR, CodeViews::textOf)
                .bit("uses_ansi_nulls", Views.defined(SchemaObject.Code.class, SchemaObject.Code::ansiNulls))
                .bit(
                        "uses_quoted_identifier",
                        Views.defined(SchemaObject.Code.class, SchemaObject.Code::quotedIdentifier))
                .integer(
                        "execute_as_principal_id",
                        Views.defined(
                                SchemaObject.Code.class,
                                code -> code.executeAs() == null ? null : in.principalOf(code.executeAs())));
    }

    private static RowSource parameters(Inspector in) {
        return View.of(() -> code(in).stream()
                        .flatMap(
                                entry -> CodeParameter.allOf(entry, in).stream().skip(1))
                        .toList())
                .integer("object_id", each -> each.code().id())
                .text("name", CodeParameter::name)
                .integer("parameter_id", CodeParameter::number)
                .bit("is_output", CodeParameter::output)
                .text("type_name", each -> requireNonNull(each.declared()).getText());
    }
}
