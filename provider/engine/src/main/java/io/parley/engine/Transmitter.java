package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.Definition;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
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
    private static final int LOCAL_PER_TURN = 50_000;

    private final Core core;

    /** Endpoints to look at again when a definition changes or a peer connects. */
    private final Set<Endpoint> delayed = new LinkedHashSet<>();

    private final Map<Long, List<Endpoint>> checking = new HashMap<>();
    private int localLeft;

    Transmitter(Core core) {
        this.core = core;
    }

    void newTurn() {
        localLeft = LOCAL_PER_TURN;
    }

    /** Sends what can be sent, and says when to look again. */
    long pump(Endpoint endpoint) {
        if (!hasWork(endpoint)) {
            rest(endpoint);
            return Alarms.NEVER;
        }
        Flight flight = flightOf(endpoint);
        if (flight.retryAtMillis != 0 && flight.retryAtMillis <= core.nowMillis) {
            rewind(endpoint, flight);
        }
        if (flight.delay == null) {
            Router.Way way = wayOf(endpoint, flight);
            if (way instanceof Router.Local local) {
                use(endpoint, flight, null);
                deliver(endpoint, flight, local.database());
            } else if (way instanceof Router.Delayed delay) {
                use(endpoint, flight, null);
                delay(endpoint, flight, delay.reason());
            } else if (flight.link != null && flight.link.isUp()) {
                awaitTurn(endpoint, flight.link);
            }
        }
        return flight.retryAtMillis == 0 ? Alarms.NEVER : flight.retryAtMillis;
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
                || row == null
                || !hasWork(endpoint)
                || flight.messages >= (probing ? 1 : WINDOW)) {
            return;
        }
        endpoint.lane.claim(Shelf.OUTBOUND, row.order(), true);
        count(flight, 1, row.payload().lengthBytes());
        core.links.send(
                link, transfer(endpoint, row, flight.toBroker), row.payload().body());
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
                }
                flight.attempts = 0;
                flight.delay = null;
                flight.retryAtMillis = flight.messages == 0 ? 0 : core.nowMillis + FIRST_RETRY_MILLIS;
            }
            core.emit(new Change.RowRemoved(endpoint.handle(), Shelf.OUTBOUND, row.order()));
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
        UUID far = endpoint.info.farInstance();
        if (core.state.instance.equals(far)) {
            core.arrivals.fromHere(frame);
            return;
        }
        Link link = far == null ? null : core.links.to(far);
        if (link == null) {
            awaitChange(endpoint);
        } else {
            core.links.send(link, frame, 0);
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
        } else if (flight == null || flight.link == null || flight.link.isUp()) {
            return "Waiting for the far broker's acknowledgement.";
        }
        return flight.link.failure == null
                ? "Connecting to " + flight.link.address + "."
                : "The link to " + flight.link.address + " is down, and is tried again every second: "
                        + flight.link.failure;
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
            if (!listens || !(wayOf(endpoint, flight) instanceof Router.Remote)) {
                use(endpoint, flight, null);
                endpoint.flight = null;
            }
            if (listens && (flight.link == null || !flight.link.isUp())) {
                awaitChange(endpoint);
            }
        }
    }

    /** Finds the way, and for a remote one joins its link. */
    private Router.Way wayOf(Endpoint endpoint, Flight flight) {
        EndpointInfo info = endpoint.info;
        Definition.Database own = core.state.databaseOf(endpoint);
        if (!own.enabled()) {
            return new Router.Delayed(Router.disabled(own));
        }
        UUID far = info.farInstance();
        boolean here = core.state.instance.equals(far);
        Link back = info.initiator() || far == null || here ? null : core.links.to(far);
        if (back != null) {
            flight.toBroker = info.farBroker();
            use(endpoint, flight, back);
            return new Router.Remote(String.valueOf(back.address), info.farBroker());
        }
        Router.Way way = core.router.route(info.database(), info.farService(), info.farBroker(), true, spread(info));
        if (here && !(way instanceof Router.Remote && info.initiator())) {
            // The far endpoint is found by its conversation, even if its service or database has gone.
            return new Router.Local(info.database());
        }
        if (way instanceof Router.Remote remote) {
            if (info.encrypted()) {
                return new Router.Delayed("The dialog asks for encryption, and no remote service binding covers '"
                        + info.farService() + "'. Begin it without: every link is encrypted anyway.");
            }
            flight.toBroker = remote.broker();
            use(endpoint, flight, core.links.to(remote.address()));
        } else if (!info.initiator()) {
            return new Router.Delayed("The instance of '" + info.farService()
                    + "' is not connected, and no route leads to it. The messages go when it connects again.");
        }
        return way;
    }

    private void deliver(Endpoint endpoint, Flight flight, String database) {
        while (hasWork(endpoint) && flight.delay == null) {
            if (localLeft-- <= 0) {
                flight.retryAtMillis = core.nowMillis;
                return;
            }
            Row row = requireNonNull(endpoint.lane.first(Shelf.OUTBOUND));
            core.arrivals.deliverHere(
                    transfer(endpoint, row, endpoint.info.farBroker()), row.payload(), database, check -> {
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

    private Frame.Transfer transfer(Endpoint endpoint, Row row, @Nullable UUID toBroker) {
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
                row.payload().type(),
                endpoint.progress.has(Progress.FIRST_ACKED),
                core.state.stamp,
                endpoint.progress.received(),
                Math.max(0, payload.dueAtMillis() - core.nowMillis),
                payload.isExpiredAt(core.nowMillis) ? -1 : Math.max(0, payload.expiresAtMillis() - core.nowMillis));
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
        if (flight.retryAtMillis != 0 && flight.retryAtMillis <= core.nowMillis) {
            flight.attempts++;
        }
        flight.retryAtMillis = 0;
        flight.delay = null;
    }

    private void use(Endpoint endpoint, Flight flight, @Nullable Link link) {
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
