package io.parley.engine;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A connection to another instance; or, while it is down, an address that is being dialled. */
final class Link {
    private static final int MAX_MESSAGES = 4096;
    private static final long MAX_BYTES = 16 << 20;

    /** Null if the peer dialled. */
    final @Nullable String address;

    final Set<Endpoint> users = new LinkedHashSet<>();

    /** Endpoints with more to send, by level, highest first (PRI-6). Each takes its turn. */
    final TreeMap<Integer, Set<Endpoint>> turns = new TreeMap<>(Comparator.reverseOrder());

    /** The connection's id; 0 while there is none. */
    long id;

    /** The peer, once it has said hello. */
    @Nullable
    UUID instance;

    boolean dialling;

    @Nullable
    String failure;

    long dueMillis;
    Alarms.@Nullable Alarm alarm;
    int messages;
    long bytes;

    Link(@Nullable String address) {
        this.address = address;
    }

    boolean isUp() {
        return instance != null;
    }

    boolean hasRoom() {
        return isUp() && messages < MAX_MESSAGES && bytes < MAX_BYTES;
    }

    void awaitTurn(Endpoint endpoint, int level) {
        turns.computeIfAbsent(level, any -> new LinkedHashSet<>()).add(endpoint);
    }

    Endpoint takeTurn() {
        Set<Endpoint> waiting = turns.firstEntry().getValue();
        Endpoint endpoint = waiting.iterator().next();
        waiting.remove(endpoint);
        if (waiting.isEmpty()) {
            turns.pollFirstEntry();
        }
        return endpoint;
    }
}
