package io.parley.sql.view;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.value.Like;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A procedure from which drivers read their metadata. Without an answer some go on quietly, and cut long values or bind
 * parameters in the wrong order.
 *
 * @param parameters all of which are optional
 */
public record CatalogProcedure(List<String> parameters, BiFunction<Arguments, Inspector, RowSource> rows) {
    private static final Type PHRASE = Type.VARCHAR.sized(254);
    private static final int RETURN_VALUE = 5;
    private static final List<String> OF_OWN_TYPES = List.of(
            "SS_TYPE_CATALOG_NAME",
            "SS_TYPE_SCHEMA_NAME",
            "SS_UDT_CATALOG_NAME",
            "SS_UDT_SCHEMA_NAME",
            "SS_UDT_ASSEMBLY_TYPE_NAME",
            "SS_XML_SCHEMACOLLECTION_CATALOG_NAME",
            "SS_XML_SCHEMACOLLECTION_SCHEMA_NAME",
            "SS_XML_SCHEMACOLLECTION_NAME");

    /** What a call gives. */
    public interface Arguments {
        /** Null if it gives none. */
        @Nullable
        Object valueOf(String parameter, Type type);
    }

    /** @param name in lower case. It may end in the version of SQL Server that the driver knows. */
    public static @Nullable CatalogProcedure find(String name) {
        return switch (name) {
            case "sp_datatype_info", "sp_datatype_info_90", "sp_datatype_info_100", "sp_datatype_info_170" ->
                new CatalogProcedure(List.of("@data_type", "@ODBCVer"), (given, in) -> types(given));
            case "sp_stored_procedures" ->
                new CatalogProcedure(
                        List.of("@sp_name", "@sp_owner", "@sp_qualifier", "@fUsePattern"),
                        CatalogProcedure::procedures);
            case "sp_sproc_columns", "sp_sproc_columns_100" ->
                new CatalogProcedure(
                        List.of(
                                "@procedure_name",
                                "@procedure_owner",
                                "@procedure_qualifier",
                                "@column_name",
                                "@ODBCVer",
                                "@fUsePattern"),
                        (given, in) -> parameters(given, in, name.endsWith("_100") ? OF_OWN_TYPES : List.of()));
            default -> null;
        };
    }

    private static RowSource types(Arguments given) {
        long version = numberOf("@ODBCVer", 2, given);
        long wanted = numberOf("@data_type", 0, given);
        return View.of(() -> OdbcType.ALL.stream()
                        .filter(each -> wanted == 0 || wanted == each.code(version))
                        .sorted(Comparator.comparingInt(each -> each.code(version)))
                        .toList())
                .add("TYPE_NAME", Type.SYSNAME, OdbcType::name)
                .small("DATA_TYPE", each -> each.code(version))
                .integer("PRECISION", each -> OdbcType.precisionOf(each.widest(), version))
                .add("LITERAL_PREFIX", PHRASE, OdbcType::literalPrefix)
                .add(
                        "LITERAL_SUFFIX",
                        PHRASE,
                        each -> each.widest().isNumber() || each.widest().isBinary() ? null : "'")
                .add("CREATE_PARAMS", PHRASE, OdbcType::sizes)
                .small("NULLABLE", each -> !each.widest().equals(Type.SYSNAME))
                .small("CASE_SENSITIVE", each -> each.widest().equals(Type.XML))
                .small("SEARCHABLE", OdbcType::searchable)
                .small(
                        "UNSIGNED_ATTRIBUTE",
                        each -> each.radix(version) == null
                                ? null
                                : each.widest().equals(Type.TINYINT))
                .small("MONEY", each -> each.widest().isMoney())
                .small("AUTO_INCREMENT", each -> each.radix(version) == null ? null : 0)
                .add("LOCAL_TYPE_NAME", Type.SYSNAME, OdbcType::name)
                .small(
                        "MINIMUM_SCALE",
                        each -> each.widest().hasFraction() || each.widest().family() == Type.Family.DECIMAL
                                ? Integer.valueOf(0)
                                : OdbcType.scaleOf(each.widest()))
                .small("MAXIMUM_SCALE", each -> OdbcType.scaleOf(each.widest()))
                .small("SQL_DATA_TYPE", OdbcType::generalCode)
                .small("SQL_DATETIME_SUB", OdbcType::timeSubcode)
                .integer("NUM_PREC_RADIX", each -> each.radix(version))
                .small("INTERVAL_PRECISION", any -> null)
                .small("USERTYPE", OdbcType::userType);
    }

    private static RowSource procedures(Arguments given, Inspector in) {
        return named(View.of(() -> code("@sp_", given, in).toList()), entry -> entry, in)
                .integer("NUM_INPUT_PARAMS", any -> -1)
                .integer("NUM_OUTPUT_PARAMS", any -> -1)
                .integer("NUM_RESULT_SETS", any -> -1)
                .add("REMARKS", PHRASE, any -> null)
                .small("PROCEDURE_TYPE", any -> 2);
    }

    private static RowSource parameters(Arguments given, Inspector in, List<String> nulls) {
        long version = numberOf("@ODBCVer", 2, given);
        if (given.valueOf("@procedure_name", Type.NVARCHAR) instanceof String name && name.startsWith("#")) {
            // With no rows, JDBC would bind named parameters in the order in which they are set.
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "The temporary procedure " + name + " cannot be described. Pass its parameters by position.");
        }
        Predicate<String> wanted = matcherOf("@column_name", given);
        View<CodeParameter> view = View.of(() -> code("@procedure_", given, in)
                .flatMap(entry -> CodeParameter.allOf(entry, in).stream())
                .filter(each -> wanted.test(each.name()))
                .toList());
        named(view, CodeParameter::code, in)
                .add("COLUMN_NAME", Type.SYSNAME, CodeParameter::name)
                .small("COLUMN_TYPE", each -> each.number() == 0 ? RETURN_VALUE : each.output() ? 2 : 1)
                .small("DATA_TYPE", each -> OdbcType.of(each.type()).code(version))
                .add("TYPE_NAME", Type.SYSNAME, CodeParameter::type)
                .integer("PRECISION", each -> each.type().isMax() ? 0 : OdbcType.precisionOf(each.type(), version))
                .integer("LENGTH", each -> OdbcType.bytesOf(each.type()))
                .small("SCALE", each -> OdbcType.scaleOf(each.type()))
                .small("RADIX", each -> OdbcType.of(each.type()).radix(version))
                .small("NULLABLE", each -> each.declared() != null)
                .add("REMARKS", PHRASE, any -> null)
                .text("COLUMN_DEF", any -> null)
                .small("SQL_DATA_TYPE", each -> OdbcType.of(each.type()).generalCode())
                .small("SQL_DATETIME_SUB", each -> OdbcType.of(each.type()).timeSubcode())
                .integer("CHAR_OCTET_LENGTH", each -> each.type().isString() ? OdbcType.bytesOf(each.type()) : null)
                .integer("ORDINAL_POSITION", CodeParameter::number)
                .add("IS_NULLABLE", PHRASE, each -> each.declared() == null ? "NO" : "YES");
        nulls.forEach(name -> view.add(name, Type.SYSNAME, any -> null));
        return view.tiny("SS_DATA_TYPE", each -> OdbcType.of(each.type()).storage());
    }

    private static <T> View<T> named(View<T> view, Function<T, Entry> code, Inspector in) {
        return view.add("PROCEDURE_QUALIFIER", Type.SYSNAME, any -> in.database)
                .add("PROCEDURE_OWNER", Type.SYSNAME, row -> Inspector.schemaOf(code.apply(row)))
                .add(
                        "PROCEDURE_NAME",
                        Type.NVARCHAR.sized(134),
                        code.andThen(entry -> Inspector.bareNameOf(entry)
                                + (entry.definition().kind() == Kind.PROCEDURE ? ";1" : ";0")));
    }

    /** A name that dbo has as it stands means that object alone, unless a schema is given. */
    private static Stream<Entry> code(String prefix, Arguments given, Inspector in) {
        if (given.valueOf(prefix + "qualifier", Type.NVARCHAR) instanceof String database
                && !database.isEmpty()
                && !database.equalsIgnoreCase(in.database)) {
            throw new BrokerException(
                    SqlErrors.OTHER_QUALIFIER,
                    "The database name component of the object qualifier must be the name of the current database. USE "
                            + database + " first.");
        }
        Predicate<String> name = matcherOf(prefix + "name", given);
        Predicate<String> schema = matcherOf(prefix + "owner", given);
        List<Entry> all = CodeViews.code(in).stream()
                .filter(entry -> name.test(Inspector.bareNameOf(entry)) && schema.test(Inspector.schemaOf(entry)))
                .sorted(Comparator.comparing(Inspector::schemaOf, String.CASE_INSENSITIVE_ORDER)
                        .thenComparing(Inspector::bareNameOf, String.CASE_INSENSITIVE_ORDER))
                .toList();
        Object exact = given.valueOf(prefix + "owner", Type.NVARCHAR) == null
                ? given.valueOf(prefix + "name", Type.NVARCHAR)
                : null;
        Predicate<Entry> isMeant = entry -> Inspector.schemaOf(entry).equals(Definition.User.DBO)
                && Inspector.bareNameOf(entry).equalsIgnoreCase((String) exact);
        return all.stream().anyMatch(isMeant) ? all.stream().filter(isMeant) : all.stream();
    }

    private static Predicate<String> matcherOf(String parameter, Arguments given) {
        if (!(given.valueOf(parameter, Type.NVARCHAR) instanceof String text)) {
            return any -> true;
        }
        return numberOf("@fUsePattern", 1, given) == 0
                ? text::equalsIgnoreCase
                : Like.ofSql(text, -1, Type.NVARCHAR)::matches;
    }

    private static long numberOf(String parameter, long otherwise, Arguments given) {
        return given.valueOf(parameter, Type.INT) instanceof Long number ? number : otherwise;
    }
}
