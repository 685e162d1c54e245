package io.parley.sql;

import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;

/** The values of names and literals. */
final class Names {
    private Names() {}

    static Position position(String origin, Token token) {
        return new Position(origin, token.getLine(), token.getCharPositionInLine() + 1);
    }

    static String of(BrokerSqlParser.NameContext name) {
        String text = name.getText();
        return name.BRACKETED() == null && name.QUOTED() == null ? text : unquote(text);
    }

    static String string(TerminalNode literal) {
        String text = literal.getText();
        return unquote(text.substring(text.indexOf('\'')));
    }

    /** A number from 1 (or 0, if allowed) to a limit. */
    static int number(String origin, TerminalNode literal, String option, int min, int max, int errorNumber) {
        String text = literal.getText();
        if (text.length() > 11 || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw position(origin, literal.getSymbol())
                    .error(errorNumber, option + " must be from " + min + " to " + max + ".");
        }
        return Integer.parseInt(text);
    }

    static boolean isOn(BrokerSqlParser.OnOffContext onOff) {
        return onOff.ON() != null;
    }

    private static String unquote(String text) {
        String close = text.substring(text.length() - 1);
        return text.substring(1, text.length() - 1).replace(close + close, close);
    }
}
