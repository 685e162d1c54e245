package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.Limits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Empties transmission queues: straight into a local queue, or over a link with acknowledgements and retries. */
final class Transmitter {
    /** How many of a dialog's messages may be unacknowledged. */
    static final int WINDOW = 256;

    static final long MAX_RETRY_MILLIS = 64_000;

    private static final long FIRST_RETRY_MILLIS = 4000;
    /** Of one dialog, so that another's message never queues behind much of it. */
    private static final long WINDOW_BYTES = 2 << 20;

    /** A message of more pieces than this travels in fragments, one piece each (XMT-7). */
    private static final int WHOLE_PIECES = 4;

    private static final long SLOWEST_BYTES_PER_SECOND = 8 << 10;
    private static final int LOCAL_PER_TURN = 50_000;

    private final Core core;

    /** Endpoints to look at again when a definition changes or a peer connects. */
    private final Set<Endpoint> delayed = new LinkedHashSet<>();

    /** Endpoints whose messages did not all go at once, the longest waiting first. */
    private final Set<Endpoint> sending = new LinkedHashSet<>();

    private final Map<Long, List<Endpoint>> checking = new HashMap<>();
    private int localLeft;

    Transmitter(Core core) {
        this.core = core;
    }

    Set<Endpoint> sending() {
        return sending;
    }

    void newTurn() {
        localLeft = LOCAL_PER_TURN;
    }

    /** Sends what can be sent, and says when to look again. */
    long pump(Endpoint endpoint) {
        if (!hasWork(endpoint)) {
            sending.remove(endpoint);
            rest(endpoint);
            return Alarms.NEVER;
        }
        Flight flight = flightOf(endpoint);
        if (flight.retryAtMillis != 0 && flight.retryAtMillis <= core.nowMillis) {
            if (mayBeOnItsWay(flight)) {
                return core.nowMillis + FIRST_RETRY_MILLIS;
            }
            rewind(endpoint, flight);
        }
        if (flight.delay == null) {
            Router.Way way = core.nextHops.find(endpoint, flight);
            core.trace.classified(endpoint, way);
            if (way instanceof Router.Local local) {
                use(endpoint, flight, null);
                deliver(endpoint, flight, local.database());
            } else if (way instanceof Router.Delayed delay) {
                use(endpoint, flight, null);
                delay(endpoint, flight, delay.reason());
            } else if (flight.link != null && flight.link.isUp() && flight.hold == null) {
                awaitTurn(endpoint, flight.link);
            }
        }
        if (hasWork(endpoint)) {
            sending.add(endpoint);
        }
        return flight.retryAtMillis == 0 ? Alarms.NEVER : flight.retryAtMillis;
    }

    /** On a slow link, copies would queue behind what they repeat, faster than they leave. */
    private boolean mayBeOnItsWay(Flight flight) {
        return flight.delay == null
                && flight.messages > 0
                && flight.link != null
                && core.nowMillis < flight.retryAtMillis + flight.link.bytes / SLOWEST_BYTES_PER_SECOND * 1000;
    }

    void challenged(Endpoint endpoint, UUID token) {
        Flight flight = endpoint.flight;
        if (flight != null && flight.link != null && !token.equals(flight.token)) {
            flight.link.token = token;
            flight.token = token;
            retry(endpoint);
        }
    }

    /** Sends an endpoint's next message on a link that has room. */
    void sendNext(Endpoint endpoint, Link link) {
        Flight flight = endpoint.flight;
        Row row = endpoint.lane.firstUnclaimed(Shelf.OUTBOUND);
        // Until the first ack, and after a refusal or silence, one message finds out whether more are welcome.
        boolean probing = flight != null
                && (flight.attempts > 0 || (endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)));
        if (flight == null
                || flight.link != link
                || flight.delay != null
                || flight.hold != null
                || row == null
                || !hasWork(endpoint)
                || waitsForItsKey(endpoint, row)
                || flight.messages >= (probing && flight.fragmentsGot == 0 ? 1 : WINDOW)
                || flight.bytes >= WINDOW_BYTES) {
            return;
        }
        int fragments = fragmentsOf(row);
        // A large message waits for those before it, and those behind it for its acknowledgement.
        if (fragments > 0
                && (flight.fragmentsSent == fragments
                        || requireNonNull(endpoint.lane.first(Shelf.OUTBOUND)).order() != row.order())) {
            return;
        }
        core.nextHops.pin(endpoint, flight, link);
        flight.attempt = core.turn;
        flight.token = endpoint.info.secret() == null ? null : link.token;
        long body = core.damage.isLost(row) ? 0 : row.payload().body();
        int fragment = fragments == 0 ? 0 : flight.fragmentsSent++;
        if (fragments == 0) {
            endpoint.lane.claim(Shelf.OUTBOUND, row.order(), true);
        }
        count(flight, 1, fragments == 0 ? row.payload().lengthBytes() : Limits.PIECE_BYTES);
        List<Long> pieces = fragments == 0
                ? core.state.bodies.pieces(body)
                : List.of(
                        fragment + 1 == fragments
                                ? body
                                : core.state.bodies.rest(body).get(fragment));
        core.links.send(
                link,
                transfer(endpoint, row, flight.toBroker, fragment, fragments),
                pieces,
                core.secrecy.sealingOf(endpoint));
        if (flight.retryAtMillis == 0) {
            flight.retryAtMillis = core.nowMillis + backOffMillis(flight);
            requireNonNull(endpoint.alarm).ringBy(flight.retryAtMillis);
        }
        link.awaitTurn(endpoint, levelOf(endpoint));
    }

    /** The far side has everything numbered below {@code next} (XMT-3). */
    void acknowledged(Endpoint endpoint, long next) {
        Flight flight = endpoint.flight;
        for (Row row = endpoint.lane.first(Shelf.OUTBOUND);
                row != null && row.sequence() < next;
                row = endpoint.lane.first(Shelf.OUTBOUND)) {
            if (flight != null) {
                if (requireNonNull(endpoint.lane.rows(Shelf.OUTBOUND)).isClaimed(row.order())) {
                    count(flight, -1, -row.payload().lengthBytes());
                } else if (fragmentsOf(row) > 0) {
                    rewind(endpoint, flight);
                    flight.fragmentsGot = 0;
                    flight.fragmentsSent = 0;
                }
                flight.attempts = 0;
                flight.delay = null;
                flight.retryAtMillis = flight.messages == 0 ? 0 : core.nowMillis + FIRST_RETRY_MILLIS;
            }
            core.emit(new Change.RowRemoved(endpoint.handle(), Shelf.OUTBOUND, row.order()));
        }
    }

    /** The far side has this many fragments of a message: more than before, or after its restart fewer. */
    void got(Endpoint endpoint, Frame.Got got) {
        Flight flight = endpoint.flight;
        Row row = endpoint.lane.first(Shelf.OUTBOUND);
        if (flight == null
                || row == null
                || row.sequence() != got.sequence()
                || got.fragments() < 0
                || got.fragments() >= fragmentsOf(row)) {
            return;
        }
        int arrived = got.fragments() - flight.fragmentsGot;
        if (arrived > 0 && got.fragments() <= flight.fragmentsSent) {
            count(flight, -arrived, -arrived * (long) Limits.PIECE_BYTES);
            flight.fragmentsGot = got.fragments();
            flight.attempts = 0;
            flight.retryAtMillis = core.nowMillis + FIRST_RETRY_MILLIS;
            core.agenda.touch(endpoint);
        } else if (arrived != 0 || got.fragments() + 1 == fragmentsOf(row)) {
            flight.fragmentsGot = got.fragments();
            retry(endpoint);
        }
    }

    void refused(Endpoint endpoint, String reason) {
        Flight flight = endpoint.flight;
        if (flight != null && flight.delay == null && hasWork(endpoint)) {
            delay(endpoint, flight, reason);
            core.agenda.touch(endpoint);
        }
    }

    /** Starts again from the first unacknowledged message, at once. */
    void retry(Endpoint endpoint) {
        Flight flight = endpoint.flight;
        if (flight != null) {
            rewind(endpoint, flight);
            flight.attempts = 0;
        }
        endpoint.askMillis = 0;
        core.agenda.touch(endpoint);
    }

    void retryDelayed() {
        List<Endpoint> waiting = List.copyOf(delayed);
        delayed.clear();
        waiting.forEach(this::retry);
    }

    void awaitChange(Endpoint endpoint) {
        delayed.add(endpoint);
    }

    /** Sends an unsequenced frame to the far side if there is a way just now. */
    void tell(Endpoint endpoint, Frame frame) {
        if (core.state.instance.equals(endpoint.info.farInstance())) {
            core.answers.fromHere(frame);
            return;
        }
        Link link = core.links.to(endpoint.info.peer());
        if (link == null) {
            awaitChange(endpoint);
        } else {
            core.links.send(link, frame, List.of(), core.secrecy.sealingOf(endpoint));
        }
    }

    void checked(long body, Verdict verdict) {
        core.state.bodies.remember(body, verdict);
        List<Endpoint> waiting = checking.remove(body);
        if (waiting != null) {
            waiting.forEach(this::retry);
        }
    }

    /** Why an endpoint's messages wait (XMT-10). */
    String status(Endpoint endpoint) {
        Flight flight = endpoint.flight;
        if (endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            return "";
        } else if (!hasWork(endpoint)) {
            return "These messages will not be sent, because the dialog has "
                    + (endpoint.state() == DialogState.ERROR ? "failed." : "been ended by the far side.");
        } else if (flight != null && flight.delay != null) {
            return flight.delay + " Next try: " + Instant.ofEpochMilli(flight.retryAtMillis) + ".";
        } else if (flight != null && flight.hold != null) {
            return flight.hold;
        } else if (flight == null || flight.link == null || flight.link.isUp()) {
            return "Waiting for the far broker's acknowledgement.";
        }
        return flight.link.status();
    }

    static int spread(EndpointInfo info) {
        return (info.managed() ? info.line() : info.conversation()).hashCode();
    }

    /** After an EndDialog or Error arrives, an explicit dialog's rows stay where they are (DLG-12). */
    static boolean hasWork(Endpoint endpoint) {
        if (endpoint.deleted || endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            return false;
        }
        return endpoint.state() == DialogState.ERROR
                ? Lifecycle.owesError(endpoint)
                : endpoint.state() != DialogState.DISCONNECTED_INBOUND || endpoint.info.managed();
    }

    /**
     * An initiator keeps its link dialled while answers may come, since the target may have no route back. A closed
     * target dials, if it can, to learn that it may go.
     */
    private void rest(Endpoint endpoint) {
        UUID far = endpoint.info.farInstance();
        boolean listens = !endpoint.deleted
                && (endpoint.info.initiator()
                        || (endpoint.state() == DialogState.CLOSED && endpoint.progress.settledStamp() == 0))
                && far != null
                && !far.equals(core.state.instance)
                && (endpoint.state() == DialogState.CONVERSING
                        || endpoint.state().isEnded());
        if (endpoint.deleted && !delayed.isEmpty()) {
            delayed.remove(endpoint);
        }
        if (listens || endpoint.flight != null) {
            Flight flight = flightOf(endpoint);
            rewind(endpoint, flight);
            flight.attempts = 0;
            if (!listens || !(core.nextHops.find(endpoint, flight) instanceof Router.Remote)) {
                use(endpoint, flight, null);
                endpoint.flight = null;
            }
            if (listens && (flight.link == null || !flight.link.isUp() || flight.hold != null)) {
                awaitChange(endpoint);
            }
        }
    }

    private void deliver(Endpoint endpoint, Flight flight, String database) {
        while (hasWork(endpoint) && flight.delay == null) {
            if (localLeft-- <= 0) {
                flight.retryAtMillis = core.nowMillis;
                return;
            }
            Row row = requireNonNull(endpoint.lane.first(Shelf.OUTBOUND));
            if (waitsForItsKey(endpoint, row)) {
                return;
            }
            core.arrivals.deliverHere(
                    transfer(endpoint, row, endpoint.info.farBroker(), 0, 0), row.payload(), database, check -> {
                        delay(endpoint, flight, "The first message is being validated.");
                        requestChecks(endpoint, row, check);
                    });
            if (endpoint.lane.find(Shelf.OUTBOUND, row.order()) != null) {
                return;
            }
        }
    }

    /** Asks for the rows behind the first as well, so that a backlog is not checked one round trip at a time. */
    private void requestChecks(Endpoint endpoint, Row first, Check check) {
        requireNonNull(endpoint.lane.rows(Shelf.OUTBOUND)).stream()
                .limit(WINDOW)
                .forEach(row -> {
                    long body = row.payload().body();
                    Verdict known = core.state.bodies.verdict(body);
                    if (body != 0
                            && row.payload().type().equals(first.payload().type())
                            && (known == null || !known.check().equals(check))) {
                        if (!checking.containsKey(body)) {
                            core.host.check(core.state.bodies.pieces(body), check);
                        }
                        List<Endpoint> waiting = checking.computeIfAbsent(body, any -> new ArrayList<>(1));
                        if (row.order() == first.order()) {
                            waiting.add(endpoint);
                        }
                    }
                });
    }

    /** Whether another login's dialog has an earlier message of the same key that has not arrived. */
    private boolean waitsForItsKey(Endpoint endpoint, Row row) {
        Line line = endpoint.info.managed() && endpoint.info.key() != null
                ? core.state.lines.get(endpoint.info.line())
                : null;
        return line != null
                && line.leads.size() > 1
                && line.dialogs()
                        .anyMatch(other -> other != endpoint
                                && hasWork(other)
                                && requireNonNull(other.lane.first(Shelf.OUTBOUND))
                                                .order()
                                        < row.order());
    }

    private Frame.Transfer transfer(Endpoint endpoint, Row row, @Nullable UUID toBroker, int fragment, int fragments) {
        EndpointInfo info = endpoint.info;
        Payload payload = row.payload();
        Frame.Terms terms = new Frame.Terms(
                info.service(),
                info.farService(),
                info.contract(),
                info.farBroker() != null,
                info.expiresAtMillis() - core.nowMillis,
                info.managed(),
                info.key());
        return new Frame.Transfer(
                endpoint.addressee().far(),
                core.state.databaseOf(endpoint).broker(),
                toBroker,
                terms,
                row.sequence(),
                core.damage.isLost(row) ? BuiltIns.LOST : row.payload().type(),
                endpoint.progress.has(Progress.FIRST_ACKED),
                core.state.stamp,
                endpoint.progress.received(),
                Math.max(0, payload.dueAtMillis() - core.nowMillis),
                payload.isExpiredAt(core.nowMillis) ? -1 : Math.max(0, payload.expiresAtMillis() - core.nowMillis),
                fragment,
                fragments,
                core.turn,
                endpoint.flight == null ? null : endpoint.flight.token);
    }

    private int fragmentsOf(Row row) {
        int pieces = 1 + core.state.bodies.rest(row.payload().body()).size();
        return pieces > WHOLE_PIECES && !core.damage.isLost(row) ? pieces : 0;
    }

    private void delay(Endpoint endpoint, Flight flight, String reason) {
        rewind(endpoint, flight);
        // The first retry is the sign that the delay is no passing one.
        if (flight.attempts == 1) {
            core.host.warn("Messages from '" + endpoint.info.service() + "' to '" + endpoint.info.farService()
                    + "' wait. " + reason);
        }
        flight.delay = reason;
        flight.retryAtMillis = core.nowMillis + backOffMillis(flight);
        awaitChange(endpoint);
    }

    private void rewind(Endpoint endpoint, Flight flight) {
        Rows rows = endpoint.lane.rows(Shelf.OUTBOUND);
        if (rows != null) {
            rows.rewind();
        }
        count(flight, -flight.messages, -flight.bytes);
        Row first = endpoint.lane.first(Shelf.OUTBOUND);
        flight.fragmentsGot = first != null && flight.fragmentsGot < fragmentsOf(first) ? flight.fragmentsGot : 0;
        flight.fragmentsSent = flight.fragmentsGot;
        if (flight.retryAtMillis != 0 && flight.retryAtMillis <= core.nowMillis) {
            flight.attempts++;
        }
        flight.retryAtMillis = 0;
        flight.delay = null;
    }

    void use(Endpoint endpoint, Flight flight, @Nullable Link link) {
        Link before = flight.link;
        if (before != link) {
            rewind(endpoint, flight);
            if (before != null) {
                before.users.remove(endpoint);
                core.links.unused(before);
            }
            if (link != null) {
                link.users.add(endpoint);
            }
            flight.link = link;
        }
    }

    private void count(Flight flight, int messages, long bytes) {
        flight.messages += messages;
        flight.bytes += bytes;
        if (flight.link != null && messages != 0) {
            flight.link.messages += messages;
            flight.link.bytes += bytes;
            flight.link.connection().bytesSent += Math.max(0, bytes);
            if (messages < 0) {
                core.links.touch(flight.link);
            }
        }
    }

    private void awaitTurn(Endpoint endpoint, Link link) {
        link.awaitTurn(endpoint, levelOf(endpoint));
        core.links.touch(link);
    }

    private int levelOf(Endpoint endpoint) {
        return core.state.databaseOf(endpoint).honorsPriority()
                ? endpoint.info.priority()
                : Definition.Priority.DEFAULT_LEVEL;
    }

    private static long backOffMillis(Flight flight) {
        return Math.min(MAX_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(flight.attempts, 8));
    }

    private static Flight flightOf(Endpoint endpoint) {
        if (endpoint.flight == null) {
            endpoint.flight = new Flight();
        }
        return endpoint.flight;
    }
}
