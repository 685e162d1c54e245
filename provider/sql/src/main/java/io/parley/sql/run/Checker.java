package io.parley.sql.run;

import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
import io.parley.sql.Syntax;
import io.parley.sql.Unsupported;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.value.SqlErrors;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Finds what is wrong with a batch before any of it runs. */
final class Checker {
    private static final DefinitionScript.Hasher NO_SECRETS = new DefinitionScript.Hasher() {
        @Override
        public String hash(String login, String password) {
            return "";
        }

        @Override
        public String encrypt(String password) {
            return "";
        }
    };

    private final Set<String> variables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<BrokerException> faults = new ArrayList<>();
    private final List<ParserRuleContext> declarations = new ArrayList<>();
    private final Map<BrokerSqlParser.CommandContext, BrokerException> unsupported = new LinkedHashMap<>();

    /**
     * @param faults in order, with the unsupported statements among them
     * @param declarations of variables and table variables, which exist from the batch's start
     */
    record Findings(
            List<BrokerException> faults,
            Map<BrokerSqlParser.CommandContext, BrokerException> unsupported,
            List<ParserRuleContext> declarations) {}

    Checker(Set<String> parameters) {
        variables.addAll(parameters);
    }

    Findings check(Syntax syntax) {
        syntax.commands().forEach(command -> walk(command, command));
        return new Findings(faults, unsupported, declarations);
    }

    private void walk(ParserRuleContext node, BrokerSqlParser.CommandContext command) {
        try {
            inspect(node);
        } catch (BrokerException e) {
            if (e.number() != Errors.UNSUPPORTED || unsupported.putIfAbsent(command, e) == null) {
                faults.add(e);
            }
        }
        for (ParserRuleContext child : node.getRuleContexts(ParserRuleContext.class)) {
            walk(child, child instanceof BrokerSqlParser.CommandContext inner ? inner : command);
        }
    }

    private void inspect(ParserRuleContext node) {
        if (node instanceof BrokerSqlParser.DeclarationContext || node instanceof BrokerSqlParser.DeclareTableContext) {
            declare(node, node.getToken(BrokerSqlParser.VARIABLE, 0).getSymbol());
        } else if (!(node instanceof BrokerSqlParser.ArgumentContext)) {
            node.getTokens(BrokerSqlParser.VARIABLE).forEach(variable -> requireDeclared(variable.getSymbol(), node));
        }
        if (node instanceof BrokerSqlParser.DefinitionContext definition
                && !(definition.statement() instanceof BrokerSqlParser.UseContext)) {
            DefinitionScript.read(definition.statement(), BuiltIns.MASTER, NO_SECRETS, variable -> "");
        } else if (node instanceof BrokerSqlParser.DataTypeContext type) {
            placed(node, () -> Expressions.typeOf(type, 1));
        } else if (node instanceof BrokerSqlParser.SetOptionContext option) {
            placed(node, () -> SetOptions.check(option));
        } else if (node instanceof BrokerSqlParser.ExecuteProcedureContext call) {
            placed(node, () -> Procedures.check(call));
        } else if (node instanceof BrokerSqlParser.ChoicesContext choices) {
            OperatorCommands.check(choices);
        } else if (node instanceof BrokerSqlParser.ReceiveContext receive) {
            inspectReceive(receive);
        } else if (node instanceof BrokerSqlParser.CommandContext command) {
            inspectCommand(command);
        } else if (node instanceof BrokerSqlParser.ExpressionContext expression) {
            inspectExpression(expression);
        } else {
            inspectQuery(node);
        }
    }

    private void declare(ParserRuleContext node, Token name) {
        require(
                variables.add(name.getText()),
                node,
                SqlErrors.DECLARED_TWICE,
                name.getText() + " is declared twice in this batch. Remove one, or put GO between them.");
        declarations.add(node);
    }

    private void requireDeclared(Token variable, ParserRuleContext node) {
        String name = variable.getText();
        if (name.startsWith("@@") && node instanceof BrokerSqlParser.OperandContext) {
            requireFunction(name, node);
        } else if (!variables.contains(name)) {
            throw Syntax.error(
                    variable,
                    SqlErrors.UNDECLARED,
                    name + " is not declared. Variables end with their batch, at GO." + NearMiss.hint(name, variables));
        }
    }

    private static void requireFunction(String name, ParserRuleContext node) {
        if (!Functions.names().contains(name) && !Aggregates.has(name.toUpperCase(Locale.ROOT))) {
            String near = NearMiss.hint(name, Functions.names());
            throw Syntax.error(
                    node.start,
                    Errors.UNSUPPORTED,
                    "The function " + name + " is not supported."
                            + (near.isEmpty() ? " Work the value out in Java." : near));
        }
    }

    private static void inspectCommand(BrokerSqlParser.CommandContext node) {
        if (node instanceof BrokerSqlParser.UnsupportedContext) {
            throw Position.of(node.start).error(Errors.UNSUPPORTED, Unsupported.explain(node.start));
        } else if (node instanceof BrokerSqlParser.JumpContext jump && jump.RETURN() == null) {
            require(
                    isInside(node, parent -> parent instanceof BrokerSqlParser.WhileContext),
                    node,
                    SqlErrors.OUTSIDE_LOOP,
                    "BREAK and CONTINUE belong inside a WHILE.");
        } else if (node instanceof BrokerSqlParser.ThrowContext rethrow
                && rethrow.operand().isEmpty()) {
            require(
                    isInside(
                            node,
                            parent -> parent.getParent() instanceof BrokerSqlParser.TryContext block
                                    && block.body(1) == parent),
                    node,
                    SqlErrors.NOTHING_TO_RETHROW,
                    "THROW without a number belongs inside a CATCH.");
        }
    }

    private static void inspectExpression(BrokerSqlParser.ExpressionContext node) {
        if (node instanceof BrokerSqlParser.FunctionContext) {
            requireFunction(node.start.getText(), node);
        } else if (node instanceof BrokerSqlParser.MethodContext method) {
            String name = Identifiers.of(method.identifier());
            require(
                    Set.of("value", "exist", "query").contains(name),
                    node,
                    Errors.UNSUPPORTED,
                    "The function or method " + name
                            + " is not supported. There are xml's value, exist and query; write your own functions in Java.");
            require(
                    method.expression().size() == (name.equals("value") ? 3 : 2)
                            && method.expression().stream()
                                    .skip(1)
                                    .allMatch(each ->
                                            each.start == each.stop && each.start.getType() == BrokerSqlParser.STRING)
                            && !Identifiers.of(method.expression(1)).isBlank(),
                    node,
                    SqlErrors.ARGUMENT_COUNT,
                    "The method " + name + " takes a path" + (name.equals("value") ? " and a type" : "")
                            + ", in single quotes.");
        }
    }

    private static void inspectQuery(ParserRuleContext node) {
        if (node instanceof BrokerSqlParser.SelectCoreContext core) {
            require(
                    core.INTO() == null,
                    node,
                    Errors.UNSUPPORTED,
                    "SELECT INTO is not supported. Parley has no user tables; INSERT into a table variable.");
            long assignments = core.selectItem().stream()
                    .filter(item -> item.assign() != null)
                    .count();
            require(
                    assignments == 0
                            || (assignments == core.selectItem().size()
                                    && core.getParent() instanceof BrokerSqlParser.SelectContext select
                                    && select.getParent() instanceof BrokerSqlParser.QueryContext
                                    && select.combiner().isEmpty()
                                    && select.forXml() == null),
                    node,
                    SqlErrors.MIXED_ASSIGNMENT,
                    "A SELECT that assigns to a variable can do nothing else. Split it in two.");
        } else if (node instanceof BrokerSqlParser.JoinContext join) {
            require(
                    join.APPLY() == null && join.FULL() == null,
                    node,
                    Errors.UNSUPPORTED,
                    "APPLY and FULL JOIN are not supported. Use a subquery, or a UNION of two joins.");
        } else if (node instanceof BrokerSqlParser.SourceContext source && source.qualified() != null) {
            require(
                    source.VARIABLE() == null
                            && (source.valueRow() == null
                                    || source.valueRow().getText().equalsIgnoreCase("(NOLOCK)")),
                    node,
                    Errors.UNSUPPORTED,
                    "The table function " + source.qualified().getText()
                            + " is not supported. Read XML with value(), or in Java.");
            require(
                    !source.qualified().getText().startsWith("#"),
                    node,
                    Errors.UNSUPPORTED,
                    "The temporary table " + source.qualified().getText() + " is not supported. Use a table variable.");
        }
    }

    private static void inspectReceive(BrokerSqlParser.ReceiveContext node) {
        long assignments =
                node.selectItem().stream().filter(item -> item.assign() != null).count();
        require(
                assignments == 0 || assignments == node.selectItem().size(),
                node,
                SqlErrors.RECEIVE_MIXES,
                "A RECEIVE that assigns to a variable can return no columns. Assign them all.");
        require(
                assignments == 0 || node.INTO() == null,
                node,
                SqlErrors.RECEIVE_ASSIGNS_INTO,
                "A RECEIVE cannot both assign to variables and have INTO. Choose one.");
        require(
                node.identifier() == null
                        || Identifiers.of(node.identifier()).matches("(?i)conversation_(handle|group_id)"),
                node,
                Errors.SYNTAX,
                "The WHERE of a RECEIVE can name only conversation_handle or conversation_group_id.");
    }

    private static boolean isInside(ParserRuleContext node, Predicate<ParserRuleContext> test) {
        return Stream.iterate(node, Objects::nonNull, ParserRuleContext::getParent)
                .anyMatch(test);
    }

    private static void require(boolean holds, ParserRuleContext node, int number, String message) {
        if (!holds) {
            throw Syntax.error(node.start, number, message);
        }
    }

    private static void placed(ParserRuleContext node, Runnable check) {
        try {
            check.run();
        } catch (BrokerException e) {
            throw Syntax.error(node.start, e.number(), e.getMessage());
        }
    }
}
