package io.parley.sql.run;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.SchemaObject;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.value.RowSource;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.view.CatalogProcedure;
import io.parley.sql.view.Scripter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The system procedures that Parley has. */
final class SystemProcedures {
    private static final Map<String, List<String>> PARAMETERS = Map.of(
            "sp_executesql", List.of(),
            "sp_script_definitions", List.of(),
            "sp_helptext", List.of("@objname"),
            "sp_addrolemember", List.of("@rolename", "@membername"),
            "sp_droprolemember", List.of("@rolename", "@membername"),
            "sp_addsrvrolemember", List.of("@loginame", "@rolename"),
            "sp_dropsrvrolemember", List.of("@loginame", "@rolename"),
            "sp_changedbowner", List.of("@loginame"));

    private final CallFrame frame;
    private final Session session;

    SystemProcedures(CallFrame frame) {
        this.frame = frame;
        this.session = frame.session;
    }

    static boolean has(String name) {
        return PARAMETERS.containsKey(name.toLowerCase(Locale.ROOT))
                || PreparedTexts.PROCEDURES.contains(name.toLowerCase(Locale.ROOT))
                || CatalogProcedure.find(name.toLowerCase(Locale.ROOT)) != null;
    }

    /** Returns its status; null if there is none of that name. */
    @Nullable
    Integer run(List<String> parts, List<Argument> arguments) {
        String name = parts.get(parts.size() - 1).toLowerCase(Locale.ROOT);
        List<String> parameters = PARAMETERS.get(name);
        if (PreparedTexts.PROCEDURES.contains(name)) {
            session.prepared.run(name, arguments, frame);
            return session.error;
        } else if (parameters == null) {
            CatalogProcedure procedure = CatalogProcedure.find(name);
            return procedure == null
                    ? null
                    : describe(procedure, parts, Calls.byName(procedure.parameters(), arguments, name));
        }
        String database = new ObjectNames(frame).databaseOf(parts);
        if (name.equals("sp_executesql")) {
            if (arguments.isEmpty()) {
                throw new BrokerException(
                        SqlErrors.MISSING_PARAMETER,
                        "sp_executesql expects parameter '@statement', which was not supplied.");
            }
            new Calls(frame)
                    .text(
                            textOf(arguments.get(0)),
                            arguments.size() < 2 ? "" : requireNonNullElse(textOf(arguments.get(1)), ""),
                            arguments.subList(Math.min(2, arguments.size()), arguments.size()),
                            database);
            return session.error;
        }
        Map<String, Argument> given = Calls.byName(parameters, arguments, name);
        List<String> values = parameters.stream()
                .map(parameter -> {
                    String value = given.containsKey(parameter) ? textOf(given.get(parameter)) : null;
                    if (value == null) {
                        throw new BrokerException(
                                SqlErrors.MISSING_PARAMETER,
                                name + " expects parameter '" + parameter + "', which was not supplied.");
                    }
                    return value;
                })
                .toList();
        boolean ofServer = name.contains("srv");
        switch (name) {
            case "sp_script_definitions" ->
                Scripter.script(session.inspector())
                        .forEach(line -> session.audience.message(Audience.Message.print(line)));
            case "sp_helptext" -> helpText(values.get(0), database);
            case "sp_changedbowner" -> Commands.define(DefinitionScript.ownership(values.get(0)), database, session);
            default ->
                Commands.define(
                        DefinitionScript.membership(
                                values.get(ofServer ? 1 : 0), values.get(ofServer ? 0 : 1), name.contains("add")),
                        database,
                        session);
        }
        return 0;
    }

    /** The strings of an EXEC are joined whole, however long they are. */
    @Nullable
    String textOf(BrokerSqlParser.ExpressionContext text) {
        return text instanceof BrokerSqlParser.BinaryContext both
                        && both.op.getText().equals("+")
                ? Objects.toString(textOf(both.expression(0)), "") + Objects.toString(textOf(both.expression(1)), "")
                : (String) frame.value(text, Type.NVARCHAR);
    }

    private @Nullable String textOf(Argument argument) {
        return (String) argument.as(Type.NVARCHAR, frame);
    }

    private int describe(CatalogProcedure procedure, List<String> parts, Map<String, Argument> given) {
        RowSource source = procedure
                .rows()
                .apply(
                        (parameter, type) -> given.containsKey(parameter)
                                ? given.get(parameter).as(type, frame)
                                : null,
                        session.inspector().in(new ObjectNames(frame).databaseOf(parts)));
        session.results.send(
                source.columns(),
                sink -> source.scan()
                        .forEachRemaining(row ->
                                sink.accept(IntStream.range(0, source.columns().size())
                                        .mapToObj(row)
                                        .toList())));
        return 0;
    }

    private void helpText(String name, String database) {
        Entry entry = session.inspector().in(database).object(Identifiers.split(name));
        if (entry == null
                || !(entry.definition() instanceof SchemaObject.Code code)
                || code.text().isEmpty()) {
            throw new BrokerException(
                    SqlErrors.NO_TEXT,
                    "There is no procedure or function '" + name
                            + "' whose text the login may see. GRANT VIEW DEFINITION on it.");
        }
        frame.send(
                List.of(new RowSource.Column("Text", Type.NVARCHAR)),
                code.text().lines().map(line -> List.<@Nullable Object>of(line)).toList());
    }
}
