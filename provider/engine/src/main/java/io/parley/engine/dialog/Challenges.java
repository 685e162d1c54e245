package io.parley.engine.dialog;

import io.parley.engine.host.Host;
import io.parley.engine.state.Turn;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Issues the tokens with which secured dialogs begin, so that a recorded first message cannot be replayed. Stamps stop
 * other repeats, but not a forwarder's, since it can greet under any instance's name. A token expires before the closed
 * dialog that used it is forgotten.
 */
public final class Challenges {
    static final long LIFE_MILLIS = 120_000;

    private final Host host;
    private final Turn turn;
    private final Map<UUID, Long> issued = new LinkedHashMap<>();

    public Challenges(Host host, Turn turn) {
        this.host = host;
        this.turn = turn;
    }

    public boolean isFresh(@Nullable UUID token) {
        issued.values().removeIf(atMillis -> atMillis > turn.nowMillis || atMillis + LIFE_MILLIS <= turn.nowMillis);
        return issued.containsKey(token);
    }

    public UUID current() {
        for (Map.Entry<UUID, Long> token : issued.entrySet()) {
            if (token.getValue() + LIFE_MILLIS / 2 > turn.nowMillis) {
                return token.getKey();
            }
        }
        UUID token = host.newId();
        issued.put(token, turn.nowMillis);
        return token;
    }
}
