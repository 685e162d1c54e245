package io.parley.engine;

import io.parley.engine.link.Frame;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A connection to another instance, or a circuit to one through forwarders; or, while it is down, the wish for one. */
final class Link {
    static final long MAX_BYTES = 16 << 20;
    private static final int MAX_MESSAGES = 4096;

    /** What it is called in a status. Unless it is a circuit, also what is dialled. Null if the peer opened it. */
    final @Nullable String address;

    /** For a circuit: the connection that it runs over and, if this side opens it, what for. */
    final @Nullable Link carrier;

    Frame.@Nullable Open purpose;

    final Set<Endpoint> users = new LinkedHashSet<>();

    /** Endpoints with more to send, by level, highest first (PRI-6). Each takes its turn. */
    final TreeMap<Integer, Set<Endpoint>> turns = new TreeMap<>(Comparator.reverseOrder());

    /** The circuits that end here, by id; those that this side wants, by purpose; and those that pass through. */
    final Map<Long, Link> circuits = new LinkedHashMap<>();

    final Map<Frame.Open, Link> wanted = new LinkedHashMap<>();
    final Map<Long, Forwarder.Leg> legs = new LinkedHashMap<>();

    /** The connection's or circuit's id; 0 while there is none. */
    long id;

    /** Who the peer has proved to be: a login, or for a circuit the login at each hop. */
    String login = "";

    /** Present from the connection until its end. */
    History.@Nullable Greeting greeting;

    /** The peer's own word for who it is, and that together with {@link #login}. Both are null until it is up. */
    @Nullable
    UUID instance;

    @Nullable
    UUID peer;

    /** Those that the far end of a connection has enabled. */
    List<UUID> brokers = List.of();

    /** The far end's last challenge. */
    @Nullable
    UUID token;

    /** The other address of a mirrored route. Each is dialled while either is used. */
    @Nullable
    Link twin;

    /** Whether a route keeps it connected. */
    boolean kept;

    boolean dialling;

    @Nullable
    String failure;

    long dueMillis;
    Alarms.@Nullable Alarm alarm;
    int messages;
    long bytes;
    long windowBytes = MAX_BYTES;

    /** For the views. A connection counts for its circuits. */
    long sinceMillis;

    long activeMillis;
    long framesSent;
    long bytesSent;
    long framesReceived;
    long bytesReceived;

    Link(@Nullable String address, @Nullable Link carrier) {
        this.address = address;
        this.carrier = carrier;
    }

    Link connection() {
        return carrier == null ? this : carrier;
    }

    void claims(List<UUID> enabled) {
        brokers = carrier == null ? enabled : List.of();
    }

    boolean isUp() {
        return instance != null;
    }

    boolean isUsed() {
        return kept
                || !users.isEmpty()
                || !wanted.isEmpty()
                || !legs.isEmpty()
                || (twin != null && !(twin.users.isEmpty() && twin.legs.isEmpty()));
    }

    boolean hasRoom() {
        return isUp() && messages < MAX_MESSAGES && bytes < windowBytes;
    }

    String label() {
        return address == null ? "login '" + login + "'" : address;
    }

    /** Why it is not up. */
    String status() {
        return failure == null
                ? "Connecting to " + label() + "."
                : "The link to " + label() + " is down, and is tried again every second: " + failure;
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
