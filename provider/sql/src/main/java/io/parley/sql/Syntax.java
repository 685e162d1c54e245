package io.parley.sql;

import io.parley.protocol.Execution;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.value.SqlErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.tree.ErrorNode;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.ParseTreeListener;
import org.antlr.v4.runtime.tree.TerminalNode;

/**
 * A parsed batch.
 *
 * @param depth of its tree, which bounds the stack that running it takes
 */
public record Syntax(List<BrokerSqlParser.CommandContext> commands, int depth) {
    public static final int MAX_DEPTH = 500;
    private static final int MAX_TOKENS = 500_000;

    public static Syntax parse(List<Execution.Part> parts) {
        BrokerSqlParser.BatchContext batch = parserOf(parts).batch();
        return new Syntax(batch.command(), depthOf(batch));
    }

    /** Whether it ends within a statement, a string, a quoted name or a comment. */
    public static boolean isUnfinished(Execution.Part text) {
        try {
            parse(List.of(text));
            return false;
        } catch (BrokerException e) {
            return e.getCause() instanceof UnfinishedBatch;
        }
    }

    /** The second argument of {@code sp_executesql}. */
    public static List<BrokerSqlParser.ParameterContext> parameters(Execution.Part text) {
        BrokerSqlParser.ParametersContext parameters = parserOf(List.of(text)).parameters();
        depthOf(parameters);
        return parameters.parameter();
    }

    public static List<String> keywords() {
        return IntStream.rangeClosed(1, BrokerSqlLexer.VOCABULARY.getMaxTokenType())
                .mapToObj(BrokerSqlLexer.VOCABULARY::getLiteralName)
                .filter(literal -> literal != null && Character.isLetter(literal.charAt(1)))
                .map(literal -> literal.replace("'", ""))
                .toList();
    }

    /** An error that shows its line. */
    public static BrokerException error(Token at, int number, String message) {
        return SyntaxErrors.at(at, number, message);
    }

    public static Stream<Token> tokensOf(ParseTree tree) {
        return tree instanceof TerminalNode leaf
                ? Stream.of(leaf.getSymbol())
                : IntStream.range(0, tree.getChildCount())
                        .mapToObj(tree::getChild)
                        .flatMap(Syntax::tokensOf);
    }

    private static BrokerSqlParser parserOf(List<Execution.Part> parts) {
        BrokerSqlParser parser =
                new BrokerSqlParser(new CommonTokenStream(new ListTokenSource(Unsupported.collapse(tokensOf(parts)))));
        parser.removeErrorListeners();
        parser.setErrorHandler(new SyntaxErrors());
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        parser.addParseListener(new DepthGuard());
        return parser;
    }

    private static List<Token> tokensOf(List<Execution.Part> parts) {
        List<Token> tokens = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            PartLexer lexer = new PartLexer(parts.get(i));
            for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
                add(token, tokens);
            }
            if (i + 1 == parts.size()) {
                tokens.add(lexer.getToken());
            }
        }
        return tokens;
    }

    private static void add(Token token, List<Token> tokens) {
        int size = tokens.size();
        if (size >= MAX_TOKENS) {
            throw Position.of(token)
                    .error(
                            Errors.LIMIT,
                            "The batch has more than " + MAX_TOKENS + " words and signs. Divide it with GO.");
        }
        // So that an option's negative number is out of range, and no syntax error.
        if (token.getType() == BrokerSqlLexer.NUMBER
                && size > 1
                && tokens.get(size - 1).getText().equals("-")
                && tokens.get(size - 2).getText().equals("=")) {
            CommonToken signed = (CommonToken) tokens.get(size - 1);
            signed.setType(BrokerSqlLexer.NUMBER);
            signed.setText("-" + token.getText());
        } else {
            tokens.add(token);
        }
    }

    /** A chain such as {@code a + b + c} deepens the tree, though the parser does not recurse for it. */
    private static int depthOf(ParserRuleContext root) {
        int depth = 0;
        for (List<ParserRuleContext> level = List.of(root); !level.isEmpty(); depth++) {
            requireShallow(depth, level.get(0));
            level = level.stream()
                    .flatMap(each -> each.getRuleContexts(ParserRuleContext.class).stream())
                    .toList();
        }
        return depth;
    }

    private static void requireShallow(int depth, ParserRuleContext at) {
        if (depth > MAX_DEPTH) {
            throw Position.of(at.start)
                    .error(
                            SqlErrors.TOO_DEEP,
                            "This is nested more than " + MAX_DEPTH
                                    + " levels deep, where each operator, block and parenthesis counts. Break it into several statements.");
        }
    }

    private static final class DepthGuard implements ParseTreeListener {
        private int depth;

        @Override
        public void enterEveryRule(ParserRuleContext context) {
            requireShallow(depth++, context);
        }

        @Override
        public void exitEveryRule(ParserRuleContext context) {
            depth--;
        }

        @Override
        public void visitTerminal(TerminalNode node) {}

        @Override
        public void visitErrorNode(ErrorNode node) {}
    }
}
