package io.parley.sql.run;

import io.parley.protocol.Execution;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlBaseVisitor;
import io.parley.sql.BrokerSqlLexer;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Syntax;
import io.parley.sql.value.Casts;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import io.parley.sql.value.XmlValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;

/** Turns expressions and conditions into terms. */
final class Expressions extends BrokerSqlBaseVisitor<Expression> {
    final Variables frame;
    final Scope scope;

    Expressions(Variables frame, Scope scope) {
        this.frame = frame;
        this.scope = scope;
    }

    static Type typeOf(BrokerSqlParser.DataTypeContext context, int defaultLength) {
        List<Integer> sizes = context.NUMBER().stream()
                .map(size -> size.getText().length() > 9 ? 9999 : Integer.parseInt(size.getText()))
                .toList();
        int length = context.WORD() != null
                ? context.WORD().getText().equalsIgnoreCase("MAX") ? Type.MAX : 0
                : sizes.isEmpty() ? -1 : sizes.get(0);
        return Type.named(
                Identifiers.of(context.identifier()), length, sizes.size() < 2 ? 0 : sizes.get(1), defaultLength);
    }

    Expression value(ParserRuleContext context) {
        Expression term = of(context);
        if (term.type.equals(Type.CONDITION)) {
            throw new BrokerException(
                    SqlErrors.NOT_A_CONDITION,
                    "A condition stands where a value is needed. Put it in CASE WHEN or IIF.");
        }
        return term;
    }

    List<Expression> values(List<? extends ParserRuleContext> contexts) {
        return contexts.stream().map(this::value).toList();
    }

    Expression condition(ParserRuleContext context) {
        Expression term = of(context);
        if (!term.type.equals(Type.CONDITION)) {
            throw new BrokerException(
                    SqlErrors.NOT_A_CONDITION,
                    "A value stands where a condition is needed. Compare it with something.");
        }
        return term;
    }

    private Expression of(ParserRuleContext context) {
        Expression group =
                scope.groups.isEmpty() || !scope.allowsAggregates ? null : scope.groups.get(context.getText());
        return group == null ? visit(context) : group;
    }

    @Override
    public Expression visitValue(BrokerSqlParser.ValueContext context) {
        return visitOperand(context.operand());
    }

    @Override
    public Expression visitOperand(BrokerSqlParser.OperandContext context) {
        String text = context.start.getText();
        return switch (context.start.getType()) {
            case BrokerSqlLexer.VARIABLE -> variable(text);
            case BrokerSqlLexer.STRING ->
                Expression.constant(Identifiers.of(context), text.charAt(0) == '\'' ? Type.VARCHAR : Type.NVARCHAR);
            case BrokerSqlLexer.HEX ->
                Expression.constant(
                        HexFormat.of().parseHex((text.length() % 2 == 0 ? "" : "0") + text.substring(2)),
                        Type.VARBINARY);
            case BrokerSqlLexer.NULL -> Expression.constant(null, Type.NULL);
            default -> number(text);
        };
    }

    Expression variable(String name) {
        if (name.startsWith("@@")) {
            return Functions.call(name, List.of(), this);
        }
        Variables.Variable variable = frame.variable(name);
        Expression term = Expression.of(variable.type, List.of(), any -> variable.value);
        term.variable = variable;
        return term;
    }

    private static Expression number(String text) {
        if (text.length() > 40) {
            throw Casts.overflow(Type.decimal(38, 0));
        } else if (text.toLowerCase(Locale.ROOT).contains("e")) {
            return Expression.constant(Casts.requireFinite(Double.parseDouble(text)), Type.FLOAT);
        }
        BigDecimal number = new BigDecimal(text);
        int bits = text.contains(".") ? 64 : number.toBigInteger().bitLength();
        return bits < 64
                ? Expression.constant(number.longValue(), bits < 32 ? Type.INT : Type.BIGINT)
                : Expression.constant(
                        number, Type.decimal(Math.max(number.precision(), number.scale()), number.scale()));
    }

    @Override
    public Expression visitCast(BrokerSqlParser.CastContext context) {
        return convert(
                List.of(value(context.expression())), typeOf(context.dataType(), 30), context.TRY_CAST() != null);
    }

    @Override
    public Expression visitConvert(BrokerSqlParser.ConvertContext context) {
        return convert(values(context.expression()), typeOf(context.dataType(), 30), context.TRY_CONVERT() != null);
    }

    private static Expression convert(List<Expression> given, Type type, boolean lenient) {
        Expression source = given.get(0);
        return Expression.strict(
                type, given.size() == 1 ? given : List.of(source, given.get(1).as(Type.INT)), values -> {
                    try {
                        return Casts.convert(
                                values.get(0),
                                source.type,
                                type,
                                values.size() == 1 ? Casts.NO_STYLE : ((Long) values.get(1)).intValue());
                    } catch (BrokerException e) {
                        if (lenient && e.number() != SqlErrors.NO_CONVERSION && e.number() != Errors.LIMIT) {
                            return null;
                        }
                        throw e;
                    }
                });
    }

    @Override
    public Expression visitCase(BrokerSqlParser.CaseContext context) {
        List<Expression> tests = new ArrayList<>(context.subject == null ? List.of() : List.of(value(context.subject)));
        context.condition().forEach(test -> tests.add(context.subject == null ? condition(test) : value(test)));
        List<Expression> outcomes = new ArrayList<>(values(context.results));
        outcomes.add(context.otherwise == null ? Expression.constant(null, Type.NULL) : value(context.otherwise));
        return Operators.choice(tests, outcomes);
    }

    @Override
    public Expression visitFunction(BrokerSqlParser.FunctionContext context) {
        String name = context.start.getText().toUpperCase(Locale.ROOT);
        if (Aggregates.has(name)) {
            return Aggregates.call(name, context, this);
        }
        List<Expression> arguments = new ArrayList<>();
        for (BrokerSqlParser.ConditionContext argument : context.condition()) {
            boolean first = arguments.isEmpty();
            arguments.add(
                    first && name.matches("DATE(ADD|DIFF|DIFF_BIG|PART|NAME)")
                            ? Expression.constant(argument.getText().toLowerCase(Locale.ROOT), Type.VARCHAR)
                            : first && name.equals("IIF") ? condition(argument) : value(argument));
        }
        return Functions.call(name, arguments, this);
    }

    @Override
    public Expression visitColumn(BrokerSqlParser.ColumnContext context) {
        List<String> parts = context.identifier().stream().map(Identifiers::of).toList();
        String name = parts.get(parts.size() - 1);
        Expression column = scope.column(parts.size() == 1 ? null : parts.get(parts.size() - 2), name);
        if (column != null) {
            return column;
        } else if (name.matches("(?i)CURRENT_TIMESTAMP|(CURRENT_|SESSION_|SYSTEM_)?USER")) {
            return Functions.call(name, List.of(), this);
        }
        throw scope.unknown(String.join(".", parts));
    }

    @Override
    public Expression visitSubquery(BrokerSqlParser.SubqueryContext context) {
        return Selects.read(context.select(), frame, scope).asValue();
    }

    @Override
    public Expression visitParenthesis(BrokerSqlParser.ParenthesisContext context) {
        return of(context.condition());
    }

    @Override
    public Expression visitMethod(BrokerSqlParser.MethodContext context) {
        Expression xml = value(context.expression(0)).as(Type.XML);
        String path = Identifiers.of(context.expression(1));
        Map<String, String> namespaces = scope.namespaces;
        return switch (Identifiers.of(context.identifier())) {
            case "value" ->
                Expression.strict(
                                Type.NVARCHAR,
                                List.of(xml),
                                value -> XmlValues.value((String) value.get(0), path, namespaces))
                        .as(typeOf(Syntax.parameters(new Execution.Part(
                                        "The type of value()", 1, "@type " + Identifiers.of(context.expression(2))))
                                .get(0)
                                .declaration()));
            case "exist" ->
                Expression.strict(
                        Type.BIT,
                        List.of(xml),
                        value -> XmlValues.exists((String) value.get(0), path, namespaces) ? 1L : 0L);
            default ->
                Expression.strict(
                        Type.XML, List.of(xml), value -> XmlValues.query((String) value.get(0), path, namespaces));
        };
    }

    static Type typeOf(BrokerSqlParser.DeclarationContext declaration) {
        if (declaration.dataType() == null) {
            throw new BrokerException(SqlErrors.UNKNOWN_TYPE, "A cursor cannot be used here. Use a type with values.");
        }
        return typeOf(declaration.dataType(), 1);
    }

    @Override
    public Expression visitCollate(BrokerSqlParser.CollateContext context) {
        Expression text = value(context.expression());
        Type type = text.type.asText();
        return text.as(new Type(
                type.family(), type.length(), 0, Identifiers.of(context.name()).matches("(?i).*_(BIN|CS).*")));
    }

    @Override
    public Expression visitUnary(BrokerSqlParser.UnaryContext context) {
        Expression operand = value(context.expression());
        return switch (context.op.getText()) {
            case "-" -> Operators.arithmetic('-', Expression.constant(0L, Type.of(Type.Family.SMALLINT)), operand);
            case "~" ->
                Operators.arithmetic(
                        '^',
                        operand,
                        operand.type.equals(Type.BIT)
                                ? Expression.constant(1L, Type.BIT)
                                : Expression.constant(-1L, Type.INT));
            default -> operand;
        };
    }

    @Override
    public Expression visitBinary(BrokerSqlParser.BinaryContext context) {
        return Operators.arithmetic(
                context.op.getText().charAt(0), value(context.expression(0)), value(context.expression(1)));
    }

    @Override
    public Expression visitExists(BrokerSqlParser.ExistsContext context) {
        return Selects.read(context.select(), frame, scope).exists();
    }

    @Override
    public Expression visitNot(BrokerSqlParser.NotContext context) {
        return Operators.not(condition(context.condition()));
    }

    @Override
    public Expression visitLogical(BrokerSqlParser.LogicalContext context) {
        return Operators.logical(
                context.OR() != null, condition(context.condition(0)), condition(context.condition(1)));
    }

    @Override
    public Expression visitPredicate(BrokerSqlParser.PredicateContext context) {
        BrokerSqlParser.TestContext test = context.test();
        if (test == null) {
            return of(context.expression());
        }
        List<Expression> operands = new ArrayList<>(List.of(value(context.expression())));
        operands.addAll(values(test.expression()));
        Expression outcome = switch (test.op.getType()) {
            case BrokerSqlLexer.IS -> Operators.isNull(operands.get(0));
            case BrokerSqlLexer.IN ->
                test.select() == null
                        ? Operators.in(operands)
                        : Selects.read(test.select(), frame, scope).contains(operands.get(0));
            case BrokerSqlLexer.LIKE -> Operators.like(operands);
            case BrokerSqlLexer.BETWEEN -> Operators.between(operands);
            default -> Operators.compare(test.op.getText(), operands.get(0), operands.get(1));
        };
        return test.NOT() == null ? outcome : Operators.not(outcome);
    }
}
