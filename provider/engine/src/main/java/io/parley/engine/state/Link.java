package io.parley.engine.state;

import io.parley.engine.table.Alarms;
import io.parley.protocol.link.Frame;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A connection to another instance, or a circuit to one through forwarders. The object stays while the link is down, so
 * that it can be dialled again.
 */
public final class Link {
    public static final long MAX_BYTES = 16 << 20;
    private static final int MAX_MESSAGES = 4096;

    /** The name that a status shows and, unless it is a circuit, the address to dial. Null if the peer opened it. */
    public final @Nullable String address;

    /** For a circuit: the connection that it runs over and, if this side opens it, what for. */
    public final @Nullable Link carrier;

    public Frame.@Nullable Open purpose;

    public final Set<Endpoint> users = new LinkedHashSet<>();

    /** How many more users it has that are packed. */
    int packedUsers;

    /** Endpoints with more to send, by level, highest first (PRI-6). Each takes its turn. */
    public final TreeMap<Integer, Set<Endpoint>> turns = new TreeMap<>(Comparator.reverseOrder());

    /** The circuits that end here, by id; those that this side wants, by purpose; and those that pass through. */
    public final Map<Long, Link> circuits = new LinkedHashMap<>();

    public final Map<Frame.Open, Link> wanted = new LinkedHashMap<>();
    public final Map<Long, Leg> legs = new LinkedHashMap<>();

    /** The connection's or circuit's id; 0 while there is none. */
    public long id;

    /** Who the peer has proved to be: a login, or for a circuit the login at each hop. */
    public String login = "";

    /** Present from the connection until its end. */
    public @Nullable Greeting greeting;

    /** The instance id that the peer gave, and an id for it together with {@link #login}. Null until the link is up. */
    public @Nullable UUID instance;

    public @Nullable UUID peer;

    /** The ids of the brokers that are enabled at the far end of a connection. */
    public List<UUID> brokers = List.of();

    /** The far end's last challenge. */
    public @Nullable UUID token;

    /** The other address of a mirrored route. Each is dialled while either is used. */
    public @Nullable Link twin;

    /** Whether a route keeps it connected. */
    public boolean kept;

    public boolean dialling;

    public @Nullable String failure;

    public long dueMillis;
    public Alarms.@Nullable Alarm alarm;
    public int messages;
    public long bytes;
    public long windowBytes = MAX_BYTES;

    /** Statistics for the system views. A connection's figures include those of its circuits. */
    public long sinceMillis;

    public long activeMillis;
    public long framesSent;
    public long bytesSent;
    public long framesReceived;
    public long bytesReceived;

    public Link(@Nullable String address, @Nullable Link carrier) {
        this.address = address;
        this.carrier = carrier;
    }

    public Link connection() {
        return carrier == null ? this : carrier;
    }

    public void claims(List<UUID> enabled) {
        brokers = carrier == null ? enabled : List.of();
    }

    public boolean isUp() {
        return instance != null;
    }

    public boolean isUsed() {
        return kept
                || hasUsers()
                || !wanted.isEmpty()
                || !legs.isEmpty()
                || (twin != null && (twin.hasUsers() || !twin.legs.isEmpty()));
    }

    private boolean hasUsers() {
        return packedUsers > 0 || !users.isEmpty();
    }

    public boolean hasRoom() {
        return isUp() && messages < MAX_MESSAGES && bytes < windowBytes;
    }

    public String label() {
        return address == null ? "login '" + login + "'" : address;
    }

    /** Why it is not up. */
    public String status() {
        return failure == null
                ? "Connecting to " + label() + "."
                : "The link to " + label() + " is down, and is tried again every second: " + failure;
    }

    public void awaitTurn(Endpoint endpoint, int level) {
        turns.computeIfAbsent(level, any -> new LinkedHashSet<>()).add(endpoint);
    }

    public Endpoint takeTurn() {
        Set<Endpoint> waiting = turns.firstEntry().getValue();
        Endpoint endpoint = waiting.iterator().next();
        waiting.remove(endpoint);
        if (waiting.isEmpty()) {
            turns.pollFirstEntry();
        }
        return endpoint;
    }

    /** One half of a circuit that passes through. */
    public static final class Leg {
        public final Link link;
        public final long id;

        public @Nullable Leg other;

        /** On the onward half: the request as it came, where it was routed, and whether it has been passed on. */
        public Frame.@Nullable Open open;

        public NextHop.@Nullable Remote way;
        public boolean sent;

        public Leg(Link link, long id) {
            this.link = link;
            this.id = id;
            link.legs.put(id, this);
        }
    }
}
