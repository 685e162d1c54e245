package io.parley.sql.definition;

import io.parley.protocol.catalog.Statement;
import io.parley.sql.Position;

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
