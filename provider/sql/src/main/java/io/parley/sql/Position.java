package io.parley.sql;

import io.parley.engine.port.BrokerException;

/** A place in a script. Lines and columns count from 1. */
public record Position(String origin, int line, int column) {
    /** An error at this place. */
    public BrokerException error(int number, String message) {
        return new BrokerException(number, origin + ", line " + line + ", column " + column + ": " + message);
    }
}
