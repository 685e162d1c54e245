package io.parley.engine.dialog;

import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition.Priority;
import io.parley.protocol.catalog.Kind;
import org.jspecify.annotations.Nullable;

/** Chooses a new endpoint's level (PRI-1 to PRI-3). */
public final class Priorities {
    private Priorities() {}

    public static int level(
            Catalog catalog, String database, String contract, String localService, String remoteService) {
        int level = Priority.DEFAULT_LEVEL;
        int best = -1;
        for (Priority rule : catalog.all(database, Kind.PRIORITY, Priority.class)) {
            int precedence = (rule.contract() == null ? 0 : 4)
                    + (rule.localService() == null ? 0 : 2)
                    + (rule.remoteService() == null ? 0 : 1);
            if (precedence > best
                    && matches(rule.contract(), contract)
                    && matches(rule.localService(), localService)
                    && matches(rule.remoteService(), remoteService)) {
                best = precedence;
                level = rule.level();
            }
        }
        return level;
    }

    private static boolean matches(@Nullable String wanted, String name) {
        return wanted == null || wanted.equals(name);
    }
}
