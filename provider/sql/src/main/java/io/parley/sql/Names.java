package io.parley.sql;

import io.parley.engine.port.Errors;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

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
        return string(literal.getSymbol());
    }

    static @Nullable String owner(BrokerSqlParser.@Nullable OwnerContext owner) {
        return owner == null ? null : of(owner.name());
    }

    static String string(Token literal) {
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

    static List<String> parts(String origin, BrokerSqlParser.QualifiedContext qualified, int maxParts) {
        List<String> parts = new ArrayList<>(List.of(""));
        for (var child : qualified.children) {
            if (child instanceof BrokerSqlParser.NameContext name) {
                parts.set(parts.size() - 1, of(name));
            } else {
                parts.add("");
            }
        }
        if (parts.size() > maxParts) {
            throw position(origin, qualified.start)
                    .error(
                            Errors.TOO_MANY_NAME_PARTS,
                            "This name may have at most " + maxParts
                                    + " parts. Put brackets around a name that contains dots.");
        }
        if (parts.get(parts.size() - 1).isEmpty()) {
            throw position(origin, qualified.stop).error(Errors.SYNTAX, "A name is missing here.");
        }
        return parts;
    }

    /** {@code [schema.]name} without the default schema. */
    static String inSchema(List<String> parts) {
        String name = parts.get(parts.size() - 1);
        return parts.size() == 1 || parts.get(0).isEmpty() || parts.get(0).equalsIgnoreCase("dbo")
                ? name
                : parts.get(0) + "." + name;
    }

    static boolean isOn(BrokerSqlParser.OnOffContext onOff) {
        return onOff.ON() != null;
    }

    private static String unquote(String text) {
        String close = text.substring(text.length() - 1);
        return text.substring(1, text.length() - 1).replace(close + close, close);
    }
}
