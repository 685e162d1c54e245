package io.parley.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The tokens with which secured dialogs begin. A forwarder can greet under any name, so the stamps that stop other
 * repeats do not stop its recordings. A token runs out before the closed dialog that used it is forgotten.
 */
final class Challenges {
    static final long LIFE_MILLIS = 120_000;

    private final Core core;
    private final Map<UUID, Long> issued = new LinkedHashMap<>();

    Challenges(Core core) {
        this.core = core;
    }

    boolean isFresh(@Nullable UUID token) {
        issued.values().removeIf(atMillis -> atMillis > core.nowMillis || atMillis + LIFE_MILLIS <= core.nowMillis);
        return issued.containsKey(token);
    }

    UUID current() {
        for (Map.Entry<UUID, Long> token : issued.entrySet()) {
            if (token.getValue() + LIFE_MILLIS / 2 > core.nowMillis) {
                return token.getKey();
            }
        }
        UUID token = core.host.newId();
        issued.put(token, core.nowMillis);
        return token;
    }
}
