package io.parley.protocol.catalog;

import org.jspecify.annotations.Nullable;

/**
 * An object in the catalog.
 *
 * @param database its database's key; empty for a database itself
 * @param deployed the definition as a deployed file last gave it, which an operator may have altered since
 */
public record Entry(
        String database,
        int id,
        Definition definition,
        @Nullable Definition deployed,
        long createdMillis,
        long modifiedMillis) {
    public Entry(String database, int id, Definition definition, @Nullable Definition deployed) {
        this(database, id, definition, deployed, 0, 0);
    }

    public Entry with(Definition changed) {
        return new Entry(database, id, changed, deployed, createdMillis, modifiedMillis);
    }

    /** As it is stored now, in place of what was there. */
    public Entry replacing(@Nullable Entry before, long nowMillis) {
        return new Entry(
                database, id, definition, deployed, before == null ? nowMillis : before.createdMillis, nowMillis);
    }
}
