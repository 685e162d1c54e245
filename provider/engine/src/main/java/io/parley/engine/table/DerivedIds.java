package io.parley.engine.table;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Remembers recent {@link Ids#derive derived} ids, since hashing a key costs more than the rest of its send. */
public final class DerivedIds {
    private static final int MAX_IDS = 8192;

    private final Map<List<@Nullable Object>, UUID> recent = new HashMap<>();

    public UUID of(@Nullable Object... parts) {
        if (recent.size() == MAX_IDS) {
            recent.clear();
        }
        return recent.computeIfAbsent(Arrays.asList(parts), any -> Ids.derive(parts));
    }
}
