package io.parley.engine.table;

/** What must hold unless the engine has a bug. A breach stops the instance before anything is acknowledged. */
public final class Invariant {
    private Invariant() {}

    public static void check(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalStateException("The engine broke its rule that " + rule + ".");
        }
    }
}
