package io.parley.sql;

import io.parley.engine.catalog.NearMiss;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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

    private final String origin;
    private final String text;

    SyntaxErrors(String origin, String text) {
        this.origin = origin;
        this.text = text;
    }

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

    private BrokerException error(Token found, IntervalSet expected) {
        List<String> words = new ArrayList<>();
        boolean name = expected.contains(BrokerSqlLexer.WORD);
        if (name) {
            words.add("a name");
        }
        for (int type : expected.toList()) {
            String literal = type > 0 ? BrokerSqlLexer.VOCABULARY.getLiteralName(type) : null;
            if (literal != null && !(name && Character.isLetter(literal.charAt(1)))) {
                words.add(literal.length() == 3 ? literal : literal.replace("'", ""));
            } else if (type == BrokerSqlLexer.STRING || type == BrokerSqlLexer.NUMBER) {
                words.add(type == BrokerSqlLexer.STRING ? "a string in single quotes" : "a number");
            }
        }
        String what = found.getType() == Token.EOF ? "the end of the script" : "'" + clip(found.getText(), 0) + "'";
        String line = text.lines().skip(found.getLine() - 1L).findFirst().orElse("");
        String near = NearMiss.of(found.getText().toUpperCase(Locale.ROOT), words);
        return Names.position(origin, found)
                .error(
                        Errors.SYNTAX,
                        "Found " + what + " where " + (words.size() > 1 ? "one of " : "") + String.join(", ", words)
                                + " was expected."
                                + (near == null ? "" : " Did you mean " + near + "?") + "\n    "
                                + clip(line, Math.max(0, found.getCharPositionInLine() - SHOWN_CHARS / 2))
                                        .strip());
    }

    private static String clip(String text, int from) {
        int start = Math.min(from, text.length());
        return text.substring(start, Math.min(text.length(), start + SHOWN_CHARS));
    }
}
