package io.parley.sql;

import io.parley.engine.catalog.Statement;

/**
 * One statement of a script.
 *
 * @param database where it runs, after any USE
 * @param digest the same for statements that differ only in blanks, comments and the case of keywords
 */
public record Step(Position position, String database, Statement statement, String digest) {
    Step with(Statement other) {
        return new Step(position, database, other, digest);
    }
}
