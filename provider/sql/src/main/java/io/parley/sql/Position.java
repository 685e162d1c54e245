package io.parley.sql;

import io.parley.protocol.error.BrokerException;
import org.antlr.v4.runtime.Token;

/** A place in a script. Lines and columns count from 1. */
public record Position(String origin, int line, int column) {
    public static Position of(Token token) {
        return new Position(
                ((PartLexer) token.getTokenSource()).part.origin(), token.getLine(), token.getCharPositionInLine() + 1);
    }

    @Override
    public String toString() {
        return origin + ", line " + line + ", column " + column;
    }

    /** An error at this place. */
    public BrokerException error(int number, String message) {
        return new BrokerException(number, this + ": " + message);
    }
}
