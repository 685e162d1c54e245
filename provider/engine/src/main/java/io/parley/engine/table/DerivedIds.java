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

    private Map<List<@Nullable Object>, UUID> recent = new HashMap<>();

    /** What was recent until that filled up, so that not all are forgotten at once. */
    private Map<List<@Nullable Object>, UUID> older = Map.of();

    public UUID of(@Nullable Object... parts) {
        List<@Nullable Object> name = Arrays.asList(parts);
        UUID id = recent.get(name);
        id = id == null ? older.get(name) : id;
        if (id == null) {
            if (recent.size() == MAX_IDS) {
                older = recent;
                recent = new HashMap<>();
            }
            id = Ids.derive(parts);
            recent.put(name, id);
        }
        return id;
    }
}
