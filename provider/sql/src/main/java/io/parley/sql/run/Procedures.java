package io.parley.sql.run;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
import io.parley.sql.Syntax;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.view.Scripter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** EXEC of a text, and the few system procedures. */
final class Procedures {
    private static final int MAX_LEVEL = 32;
    private static final Map<String, List<String>> PARAMETERS = Map.of(
            "sp_executesql",
            List.of("@stmt"),
            "sp_script_definitions",
            List.of(),
            "sp_addrolemember",
            List.of("@rolename", "@membername"),
            "sp_droprolemember",
            List.of("@rolename", "@membername"),
            "sp_addsrvrolemember",
            List.of("@loginame", "@rolename"),
            "sp_changedbowner",
            List.of());

    private final Variables frame;

    Procedures(Variables frame) {
        this.frame = frame;
    }

    static void check(BrokerSqlParser.ExecuteProcedureContext call) {
        List<String> parameters = PARAMETERS.get(nameOf(call));
        if (parameters == null) {
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "EXEC " + call.qualified().getText()
                            + " is not supported. Parley has no stored code. Write a message-driven bean, or a Procedure for Parley.activate.");
        } else if (call.argument().size() < parameters.size()) {
            throw new BrokerException(
                    SqlErrors.MISSING_ARGUMENT, nameOf(call) + " needs " + String.join(" and ", parameters) + ".");
        }
    }

    private static String nameOf(BrokerSqlParser.ExecuteProcedureContext call) {
        List<String> parts = Identifiers.parts(call.qualified(), 4);
        return parts.get(parts.size() - 1).toLowerCase(Locale.ROOT);
    }

    void execute(BrokerSqlParser.ExecuteProcedureContext call) {
        String name = nameOf(call);
        switch (name) {
            case "sp_executesql" -> executeSql(call);
            case "sp_script_definitions" ->
                Scripter.script(frame.session.inspector())
                        .forEach(line -> frame.session.listener.accept(new Output.Notice(line, true)));
            case "sp_changedbowner" -> {}
            default ->
                Commands.define(
                        DefinitionScript.membership(
                                text(call, "@rolename"),
                                text(call, name.contains("srv") ? "@loginame" : "@membername"),
                                name.contains("add")),
                        databaseOf(call),
                        frame.session);
        }
        if (call.VARIABLE() != null) {
            frame.variable(call.VARIABLE().getText()).set((long) frame.session.error, Type.INT);
        }
    }

    void execute(BrokerSqlParser.ExecuteTextContext context) {
        try (Variables inner = new Variables(frame.session, frame)) {
            run(frame.value(context.expression(), Type.NVARCHAR), frame.session.database, inner, context);
        }
    }

    private void executeSql(BrokerSqlParser.ExecuteProcedureContext call) {
        List<BrokerSqlParser.ArgumentContext> arguments = call.argument();
        List<BrokerSqlParser.ParameterContext> parameters = arguments.size() < 2
                ? List.of()
                : Syntax.parameters(new Execution.Part(
                        "The parameters of sp_executesql",
                        1,
                        Objects.toString(frame.evaluate(termOf(arguments.get(1)).as(Type.NVARCHAR)), "")));
        try (Variables inner = new Variables(frame.session, frame)) {
            Map<Variables.Variable, Variables.Variable> outputs = new LinkedHashMap<>();
            for (int i = 0; i < parameters.size(); i++) {
                BrokerSqlParser.DeclarationContext declared = parameters.get(i).declaration();
                BrokerSqlParser.ArgumentContext given =
                        argument(call, declared.VARIABLE().getText(), i + 2);
                Variables.Variable variable =
                        inner.declare(declared.VARIABLE().getText(), Expressions.typeOf(declared));
                Expression value = termOf(given);
                variable.set(frame.evaluate(value), value.type);
                if (value.variable != null && (given.OUTPUT() != null || given.OUT() != null)) {
                    outputs.put(variable, value.variable);
                }
            }
            run(frame.evaluate(termOf(arguments.get(0)).as(Type.NVARCHAR)), databaseOf(call), inner, call);
            outputs.forEach((from, to) -> to.set(from.value, from.type));
        }
    }

    /** USE and SET last only as long as the text runs. */
    private void run(@Nullable Object text, String database, Variables inner, ParserRuleContext at) {
        if (inner.level > MAX_LEVEL) {
            throw new BrokerException(
                    SqlErrors.NESTING,
                    "EXEC is nested more than " + MAX_LEVEL + " deep. Check for a text that runs itself.");
        }
        Session session = frame.session;
        String before = session.database;
        boolean aborted = session.abortsOnError;
        try {
            if (!database.equals(before)) {
                session.use(database);
            }
            if (text != null) {
                String origin =
                        frame.level > 0 ? Position.of(at.start).origin() : Position.of(at.start) + ", in its text";
                new Interpreter(inner).run(List.of(new Execution.Part(origin, 1, (String) text)));
            }
        } finally {
            session.database = before;
            session.abortsOnError = aborted;
        }
    }

    private String databaseOf(BrokerSqlParser.ExecuteProcedureContext call) {
        List<String> parts = Identifiers.parts(call.qualified(), 3);
        return parts.size() == 3 ? parts.get(0) : frame.session.database;
    }

    private String text(BrokerSqlParser.ExecuteProcedureContext call, String parameter) {
        return String.valueOf(frame.evaluate(termOf(argument(
                        call,
                        parameter,
                        requireNonNull(PARAMETERS.get(nameOf(call))).indexOf(parameter)))
                .as(Type.NVARCHAR)));
    }

    /** By name, or else by position. */
    private static BrokerSqlParser.ArgumentContext argument(
            BrokerSqlParser.ExecuteProcedureContext call, String name, int position) {
        return call.argument().stream()
                .filter(each ->
                        each.VARIABLE() != null && each.VARIABLE().getText().equalsIgnoreCase(name))
                .findFirst()
                .or(() -> call.argument().stream()
                        .skip(position)
                        .limit(1)
                        .filter(each -> each.VARIABLE() == null)
                        .findFirst())
                .orElseThrow(() -> new BrokerException(
                        SqlErrors.MISSING_ARGUMENT, "The parameter " + name + " has no value. Give it one."));
    }

    private Expression termOf(BrokerSqlParser.ArgumentContext argument) {
        return argument.operand() == null
                ? Expression.constant(Identifiers.of(argument.identifier()), Type.NVARCHAR)
                : frame.term(argument.operand());
    }
}
