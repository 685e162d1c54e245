package io.parley.cli.install;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an installation should come to.
 *
 * @param settings the adapter's properties
 * @param asDefault whether Parley becomes the default JMS provider; null for "unless another is in use"
 */
record InstallPlan(
        Path rar, Map<String, String> settings, @Nullable Boolean asDefault, boolean dryRun) {
    static final String FACTORY = "parley/ConnectionFactory";
    static final String DEAD_LETTERS = "parley/DeadLetters";
    static final int POOL_SIZE = 256;

    boolean isDefault(boolean otherInUse) {
        if (asDefault == null && otherInUse) {
            System.err.println("Another JMS provider is in use, and stays the default. Add --default to change that.");
        }
        return asDefault == null ? !otherInUse : asDefault;
    }
}
