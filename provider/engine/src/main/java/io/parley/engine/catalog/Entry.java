package io.parley.engine.catalog;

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
        @Nullable Definition deployed) {
    public Entry with(Definition changed) {
        return new Entry(database, id, changed, deployed);
    }
}
