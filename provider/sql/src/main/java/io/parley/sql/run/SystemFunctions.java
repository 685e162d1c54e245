package io.parley.sql.run;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Listing;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.sql.Identifiers;
import io.parley.sql.value.Type;
import io.parley.sql.view.Inspector;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions that ask about the session, the catalog or the broker. */
final class SystemFunctions {
    private static final Pattern PART =
            Pattern.compile("\\G\\s*+(?:\\[((?:[^]]|]]){0,512})]|\"([^\"]*+)\"|([^.]*+))\\s*+(\\.|$)");

    private SystemFunctions() {}

    static void define() {
        defineSession();
        defineErrors();
        Functions.define(
                "DB_ID",
                "?t",
                Type.INT,
                call -> map(
                        find(call, Kind.DATABASE, call.has(0) ? call.text(0) : call.session().database),
                        Inspector::databaseId));
        Functions.define(
                "DB_NAME",
                "?i",
                Type.NVARCHAR,
                call -> call.has(0) ? nameOf(call, Kind.DATABASE, Inspector::databaseId) : call.session().database);
        Functions.define(
                "DATABASEPROPERTYEX",
                "tt",
                Type.NVARCHAR,
                call -> find(call, Kind.DATABASE, call.text(0)) != null
                                && call.text(1).equalsIgnoreCase("Status")
                        ? "ONLINE"
                        : null);
        Functions.define("OBJECT_ID", "t?t", Type.INT, SystemFunctions::objectId);
        Functions.define("OBJECT_NAME", "i?i", Type.NVARCHAR, call -> map(queueOf(call), Inspector::bareNameOf));
        Functions.define("OBJECT_SCHEMA_NAME", "i?i", Type.NVARCHAR, call -> map(queueOf(call), Inspector::schemaOf));
        Functions.define(
                "SCHEMA_ID",
                "?t",
                Type.INT,
                call -> call.session().inspector().schemas().stream()
                        .filter(schema -> !call.has(0) || schema.equalsIgnoreCase(call.text(0)))
                        .findFirst()
                        .map(Inspector::schemaId)
                        .orElse(null));
        Functions.define(
                "SCHEMA_NAME",
                "?i",
                Type.NVARCHAR,
                call -> call.session().inspector().schemas().stream()
                        .filter(schema -> !call.has(0) || Inspector.schemaId(schema) == call.whole(0))
                        .findFirst()
                        .orElse(null));
        Functions.define("PARSENAME", "ti", Type.NVARCHAR, call -> {
            List<String> parts = partsOf(call.text(0));
            return call.whole(1) < 1 || call.whole(1) > parts.size()
                    ? null
                    : parts.get(parts.size() - (int) call.whole(1));
        });
        Functions.define("CERT_ID", "t", Type.INT, call -> map(find(call, Kind.CERTIFICATE, call.text(0)), Entry::id));
        Functions.define(
                "CERTENCODED",
                "i",
                Type.VARBINARY,
                call -> map(
                        byId(call.session().inspector(), Kind.CERTIFICATE, Entry::id, call.whole(0)),
                        entry -> Base64.getDecoder().decode(((Definition.Certificate) entry.definition()).encoded())));
        Functions.define(
                "GET_TRANSMISSION_STATUS",
                "g",
                Type.NVARCHAR,
                call -> call
                        .session()
                        .inspector()
                        .list(new Listing.Endpoints(call.session().work.transaction(), call.session().database, (UUID)
                                call.values().get(0)))
                        .rows()
                        .stream()
                        .map(row -> row.view().transmissionStatus())
                        .findFirst()
                        .orElse(""));
        definePrincipals();
    }

    private static void defineSession() {
        Functions.define("@@ROWCOUNT", "", Type.INT, call -> call.session().rowCount);
        Functions.define("@@ERROR", "", Type.INT, call -> call.session().error);
        Functions.define(
                "@@TRANCOUNT", "", Type.INT, call -> call.session().work.count());
        Functions.define("@@FETCH_STATUS", "", Type.INT, call -> call.session().fetchStatus);
        Functions.define("@@NESTLEVEL", "", Type.INT, call -> call.frame().level);
        Functions.define("@@SPID", "", Type.INT, call -> call.session().id);
        Functions.define("@@LOCK_TIMEOUT", "", Type.INT, call -> call.session().work.lockTimeoutMillis);
        Functions.define(
                "@@SERVERNAME",
                "",
                Type.NVARCHAR,
                call -> call.session().inspector().self().instance().toString());
        Functions.define("@@PROCID", "", Type.INT, call -> 0);
        Functions.define("HOST_NAME", "", Type.NVARCHAR, call -> null);
        Functions.define("APP_NAME", "", Type.NVARCHAR, call -> "script");
        Functions.define("@@VERSION", "", Type.NVARCHAR, call -> "Parley");
        Functions.define(
                "SERVERPROPERTY",
                "t",
                Type.NVARCHAR,
                call -> call.text(0).equalsIgnoreCase("ServerName")
                        ? call.session().inspector().self().instance().toString()
                        : null);
        Functions.define(
                "XACT_STATE",
                "",
                Type.INT,
                call -> call.session().work.isDoomed()
                        ? -1
                        : Math.min(1, call.session().work.count()));
        Functions.define("CURSOR_STATUS", "tt", Type.INT, call -> Cursor.statusOf(call.text(1), call.frame()));
    }

    private static void defineErrors() {
        Functions.define("ERROR_NUMBER", "", Type.INT, call -> map(call.session().caught, error -> error.number));
        Functions.define("ERROR_SEVERITY", "", Type.INT, call -> map(call.session().caught, error -> error.severity));
        Functions.define("ERROR_STATE", "", Type.INT, call -> map(call.session().caught, error -> error.state));
        Functions.define(
                "ERROR_LINE", "", Type.INT, call -> map(call.session().caught, error -> error.position.line()));
        Functions.define("ERROR_MESSAGE", "", Type.NVARCHAR, call -> map(call.session().caught, RaisedError::text));
        Functions.define("ERROR_PROCEDURE", "", Type.NVARCHAR, call -> null);
    }

    private static void definePrincipals() {
        Functions.define(
                "SUSER_NAME SUSER_SNAME SYSTEM_USER ORIGINAL_LOGIN",
                "?i",
                Type.NVARCHAR,
                call -> !call.has(0)
                        ? call.session().inspector().self().login()
                        : call.whole(0) == 1 ? "sa" : nameOf(call, Kind.LOGIN, Entry::id));
        Functions.define(
                "SUSER_ID",
                "?t",
                Type.INT,
                call -> map(
                        find(
                                call,
                                Kind.LOGIN,
                                call.has(0)
                                        ? call.text(0)
                                        : call.session().inspector().self().login()),
                        Entry::id));
        Functions.define(
                "USER_NAME USER CURRENT_USER SESSION_USER",
                "?i",
                Type.NVARCHAR,
                call -> !call.has(0)
                        ? call.session().inspector().self().user()
                        : call.whole(0) == 1
                                ? Definition.User.DBO
                                : call.whole(0) == 0 ? Definition.Grant.PUBLIC : nameOf(call, Kind.USER, Entry::id));
        Functions.define("USER_ID DATABASE_PRINCIPAL_ID", "?t", Type.INT, call -> {
            String name = call.has(0)
                    ? call.text(0)
                    : call.session().inspector().self().user();
            return name.equalsIgnoreCase(Definition.User.DBO)
                    ? (Object) 1
                    : map(find(call, Kind.USER, name), Entry::id);
        });
    }

    private static <T> @Nullable Object map(@Nullable T value, Function<T, Object> getter) {
        return value == null ? null : getter.apply(value);
    }

    private static @Nullable Entry find(Functions.Call call, Kind kind, String name) {
        return call.session().inspector().find(kind, name);
    }

    private static @Nullable Entry byId(Inspector in, Kind kind, ToIntFunction<Entry> idOf, long id) {
        return in.objects(kind, null).stream()
                .filter(entry -> idOf.applyAsInt(entry) == id)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable Object nameOf(Functions.Call call, Kind kind, ToIntFunction<Entry> idOf) {
        return map(
                byId(call.session().inspector(), kind, idOf, call.whole(0)),
                entry -> entry.definition().name());
    }

    private static @Nullable Entry queueOf(Functions.Call call) {
        Inspector here = call.session().inspector();
        Entry database = call.has(1) ? byId(here, Kind.DATABASE, Inspector::databaseId, call.whole(1)) : null;
        return call.has(1) && database == null
                ? null
                : byId(
                        database == null ? here : here.in(database.definition().name()),
                        Kind.QUEUE,
                        Entry::id,
                        call.whole(0));
    }

    private static @Nullable Object objectId(Functions.Call call) {
        List<String> parts = partsOf(call.text(0));
        if (parts.isEmpty()
                || parts.size() > 3
                || (call.has(1) && !call.text(1).strip().equalsIgnoreCase("SQ"))) {
            return null;
        }
        String database = parts.size() == 3 ? parts.remove(0) : call.session().database;
        return find(call, Kind.DATABASE, database) == null
                ? null
                : map(call.session().inspector().in(database).find(Kind.QUEUE, Identifiers.inSchema(parts)), Entry::id);
    }

    private static List<String> partsOf(String name) {
        List<String> parts = new ArrayList<>();
        Matcher part = PART.matcher(name);
        boolean more = true;
        while (more && parts.size() < 5 && part.find()) {
            parts.add(
                    part.group(1) != null
                            ? part.group(1).replace("]]", "]")
                            : requireNonNullElse(part.group(2), part.group(3)).strip());
            more = !part.group(4).isEmpty();
        }
        return parts;
    }
}
