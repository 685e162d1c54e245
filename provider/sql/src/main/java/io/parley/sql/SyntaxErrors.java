package io.parley.sql;

import io.parley.protocol.Execution;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.DefaultErrorStrategy;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.misc.IntervalSet;

/** Stops at the first syntax error, and shows the line and what was expected there. */
final class SyntaxErrors extends DefaultErrorStrategy {
    private static final int SHOWN_CHARS = 160;
    /** Misspelt or without its quotes too, since that is when a line is shown. */
    private static final Pattern PASSWORD = Pattern.compile(
            "(?i)((?:PAS+WO?R?D|SECRET)(?:\\s{0,9}=\\s{0,9}|\\W{0,9}?(?=N?')))(N?'[^']*+(?:''[^']*+)*+'?|\"[^\"]*+\"?|[^\\s,;)]++)");

    /** Rules whose many first words are better given one name. */
    private static final List<Map.Entry<Integer, String>> FAMILIES = List.of(
            Map.entry(BrokerSqlParser.RULE_command, "a statement"),
            Map.entry(BrokerSqlParser.RULE_expression, "a value"),
            Map.entry(BrokerSqlParser.RULE_name, "a name"),
            Map.entry(BrokerSqlParser.RULE_identifier, "a name"));

    private static final Map<Integer, String> CLASSES = Map.of(
            BrokerSqlLexer.STRING,
            "a string in single quotes",
            BrokerSqlLexer.NUMBER,
            "a number",
            BrokerSqlLexer.VARIABLE,
            "a variable",
            BrokerSqlLexer.WORD,
            "an option");

    @Override
    public void sync(Parser parser) {
        if (!parser.isExpectedToken(parser.getCurrentToken().getType())) {
            throw error(parser.getCurrentToken(), parser.getExpectedTokens());
        }
    }

    @Override
    public Token recoverInline(Parser parser) {
        throw error(parser.getCurrentToken(), parser.getExpectedTokens());
    }

    @Override
    public void reportError(Parser parser, RecognitionException e) {
        IntervalSet expected = e.getExpectedTokens();
        if (e instanceof NoViableAltException dead && dead.getDeadEndConfigs() != null) {
            expected = new IntervalSet();
            for (ATNConfig config : dead.getDeadEndConfigs()) {
                expected.addAll(parser.getATN().nextTokens(config.state));
            }
        }
        throw error(e.getOffendingToken(), expected);
    }

    private static BrokerException error(Token found, IntervalSet expected) {
        List<String> words = new ArrayList<>();
        IntervalSet rest = expected;
        boolean wantsStatement = false;
        for (Map.Entry<Integer, String> family : FAMILIES) {
            IntervalSet first = BrokerSqlParser._ATN.nextTokens(BrokerSqlParser._ATN.ruleToStartState[family.getKey()]);
            if (first.subtract(expected).isNil() && !first.and(rest).isNil()) {
                rest = rest.subtract(first);
                wantsStatement |= family.getKey() == BrokerSqlParser.RULE_command;
                if (!words.contains(family.getValue())) {
                    words.add(family.getValue());
                }
            }
        }
        words.addAll(wordsOf(rest));
        boolean atEnd = found.getType() == Token.EOF;
        String near = NearMiss.of(found.getText().toUpperCase(Locale.ROOT), wordsOf(wantsStatement ? expected : rest));
        BrokerException error = at(
                found,
                Errors.SYNTAX,
                "Found "
                        + (atEnd
                                ? "the end of the batch"
                                : found.getType() == BrokerSqlLexer.STRING
                                        ? "a string"
                                        : isPassword(found) ? "a word" : "'" + clip(found.getText(), 0) + "'")
                        + " where " + (words.size() > 1 ? "one of " : "") + String.join(", ", words) + " was expected."
                        + (near == null ? "" : " Did you mean " + near + "?"));
        return atEnd ? UnfinishedBatch.causing(error) : error;
    }

    /** An error that shows its line, without any password on it. */
    static BrokerException at(Token token, int number, String message) {
        String line = PASSWORD.matcher(lineOf(token)).replaceAll("$1'...'");
        return Position.of(token)
                .error(
                        number,
                        message + "\n    "
                                + clip(line, Math.max(0, token.getCharPositionInLine() - SHOWN_CHARS / 2))
                                        .strip());
    }

    private static List<String> wordsOf(IntervalSet types) {
        List<String> words = new ArrayList<>();
        for (int type : types.toList()) {
            String literal = type > 0 ? BrokerSqlLexer.VOCABULARY.getLiteralName(type) : null;
            String word = literal == null
                    ? CLASSES.get(type)
                    : Character.isLetter(literal.charAt(1)) ? literal.replace("'", "") : literal;
            if (word != null) {
                words.add(word);
            }
        }
        return words;
    }

    private static String clip(String text, int from) {
        int start = Math.min(from, text.length());
        return text.substring(start, Math.min(text.length(), start + SHOWN_CHARS));
    }

    private static boolean isPassword(Token token) {
        int column = token.getCharPositionInLine();
        return PASSWORD.matcher(lineOf(token))
                .results()
                .anyMatch(found -> found.start(2) <= column && column < found.end(2));
    }

    private static String lineOf(Token token) {
        Execution.Part part = ((PartLexer) token.getTokenSource()).part;
        return part.text()
                .lines()
                .skip(token.getLine() - (long) part.firstLine())
                .findFirst()
                .orElse("");
    }
}
