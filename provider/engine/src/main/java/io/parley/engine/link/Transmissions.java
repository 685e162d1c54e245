package io.parley.engine.link;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.DialogRecord;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Link;
import io.parley.engine.state.State;
import io.parley.engine.state.Transmission;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Invariant;
import io.parley.engine.table.RowTable;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.error.Limits;
import io.parley.protocol.link.Frame;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps count of each dialog's unacknowledged messages, and starts them again after a delay. */
public final class Transmissions {
    /** How many of a dialog's messages may be unacknowledged. */
    public static final int WINDOW = 256;

    public static final long MAX_RETRY_MILLIS = 64_000;

    public static final long FIRST_RETRY_MILLIS = 4000;

    /** A message of more pieces than this travels in fragments, one piece each (XMT-7). */
    private static final int WHOLE_PIECES = 4;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Agenda agenda;
    private final LinkAgenda linkAgenda;

    /** The outbound rows whose bodies are damaged, so that a notice is sent instead. A restart finds them again. */
    private final Set<Long> lost = new HashSet<>();

    public Transmissions(Host host, State state, Turn turn, Recorder recorder, Agenda agenda, LinkAgenda linkAgenda) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.agenda = agenda;
        this.linkAgenda = linkAgenda;
    }

    public boolean isLost(Row row) {
        return !lost.isEmpty() && lost.contains(row.order());
    }

    public void markLost(Row row) {
        lost.add(row.order());
    }

    public void challenged(Endpoint endpoint, UUID token) {
        Transmission transmission = endpoint.transmission;
        if (transmission != null && transmission.link != null && !token.equals(transmission.token)) {
            transmission.link.token = token;
            transmission.token = token;
            retry(endpoint);
        }
    }

    /** The far side has everything numbered below {@code next} (XMT-3). */
    public void acknowledged(Endpoint endpoint, long next) {
        Transmission transmission = endpoint.transmission;
        for (Row row = endpoint.subqueue.first(RowKind.OUTBOUND);
                row != null && row.sequence() < next;
                row = endpoint.subqueue.first(RowKind.OUTBOUND)) {
            if (transmission != null) {
                if (requireNonNull(endpoint.subqueue.rows(RowKind.OUTBOUND)).isClaimed(row.order())) {
                    count(transmission, -1, -row.payload().lengthBytes());
                } else if (fragmentsOf(row) > 0) {
                    rewind(endpoint, transmission);
                    transmission.fragmentsGot = 0;
                    transmission.fragmentsSent = 0;
                }
                transmission.attempts = 0;
                transmission.delay = null;
                transmission.retryAtMillis = transmission.messages == 0 ? 0 : turn.nowMillis + FIRST_RETRY_MILLIS;
            }
            recorder.emit(new Change.RowRemoved(endpoint.handle(), RowKind.OUTBOUND, row.order()));
        }
    }

    /** The far side has this many fragments of a message: more than before, or after its restart fewer. */
    public void got(Endpoint endpoint, Frame.Got got) {
        Transmission transmission = endpoint.transmission;
        Row row = endpoint.subqueue.first(RowKind.OUTBOUND);
        if (transmission == null
                || row == null
                || row.sequence() != got.sequence()
                || got.fragments() < 0
                || got.fragments() >= fragmentsOf(row)) {
            return;
        }
        int arrived = got.fragments() - transmission.fragmentsGot;
        if (arrived > 0 && got.fragments() <= transmission.fragmentsSent) {
            count(transmission, -arrived, -arrived * (long) Limits.PIECE_BYTES);
            transmission.fragmentsGot = got.fragments();
            transmission.attempts = 0;
            transmission.retryAtMillis = turn.nowMillis + FIRST_RETRY_MILLIS;
            agenda.touch(endpoint);
        } else if (arrived != 0 || got.fragments() + 1 == fragmentsOf(row)) {
            transmission.fragmentsGot = got.fragments();
            retry(endpoint);
        }
    }

    public void refused(Endpoint endpoint, String reason) {
        Transmission transmission = endpoint.transmission;
        if (transmission != null && transmission.delay == null && hasWork(endpoint)) {
            delay(endpoint, transmission, reason);
            agenda.touch(endpoint);
        }
    }

    /** Starts again from the first unacknowledged message, at once. */
    public void retry(Endpoint endpoint) {
        Transmission transmission = endpoint.transmission;
        if (transmission != null) {
            rewind(endpoint, transmission);
            transmission.attempts = 0;
        }
        endpoint.askMillis = 0;
        agenda.touch(endpoint);
    }

    public void retryDelayed() {
        List<Endpoint> waiting = List.copyOf(state.delayed);
        state.delayed.clear();
        waiting.forEach(this::retry);
        state.packed.retry(DialogRecord.Terms::delayed);
    }

    public void retryUsers(Link link) {
        link.users.forEach(this::retry);
        state.packed.retry(terms -> terms.link() == link);
    }

    public void touchUsers(Link link) {
        link.users.forEach(agenda::touch);
        state.packed.touch(terms -> terms.link() == link);
    }

    public void awaitChange(Endpoint endpoint) {
        state.delayed.add(endpoint);
    }

    /** Why an endpoint's messages wait (XMT-10). */
    public String status(Endpoint endpoint) {
        Transmission transmission = endpoint.transmission;
        if (endpoint.subqueue.size(RowKind.OUTBOUND) == 0) {
            return "";
        } else if (!hasWork(endpoint)) {
            return "These messages will not be sent, because the dialog has "
                    + (endpoint.state() == DialogState.ERROR ? "failed." : "been ended by the far side.");
        } else if (transmission != null && transmission.delay != null) {
            return transmission.delay + " Next try: " + Instant.ofEpochMilli(transmission.retryAtMillis) + ".";
        } else if (transmission != null && transmission.hold != null) {
            return transmission.hold;
        } else if (transmission == null || transmission.link == null || transmission.link.isUp()) {
            return "Waiting for the far broker's acknowledgement.";
        }
        return transmission.link.status();
    }

    public static int spread(EndpointInfo info) {
        return (info.managed() ? info.sendOrder() : info.conversation()).hashCode();
    }

    /**
     * Whether the endpoint has messages to transmit. An explicit dialog stops once an EndDialog or Error has arrived,
     * and its rows stay in the transmission queue (DLG-12).
     */
    public static boolean hasWork(Endpoint endpoint) {
        if (endpoint.deleted || endpoint.subqueue.size(RowKind.OUTBOUND) == 0) {
            return false;
        }
        return endpoint.state() == DialogState.ERROR
                ? endpoint.owesError()
                : endpoint.state() != DialogState.DISCONNECTED_INBOUND || endpoint.info.managed();
    }

    public int fragmentsOf(Row row) {
        int pieces = 1 + state.bodies.rest(row.payload().body()).size();
        return pieces > WHOLE_PIECES && !isLost(row) ? pieces : 0;
    }

    public void delay(Endpoint endpoint, Transmission transmission, String reason) {
        rewind(endpoint, transmission);
        // Warn at the first retry, which shows that the delay is not a passing one.
        if (transmission.attempts == 1) {
            host.warn("Messages from '" + endpoint.info.service() + "' to '" + endpoint.info.farService() + "' wait. "
                    + reason);
        }
        transmission.delay = reason;
        transmission.retryAtMillis = turn.nowMillis + backOffMillis(transmission);
        awaitChange(endpoint);
    }

    public void rewind(Endpoint endpoint, Transmission transmission) {
        RowTable rows = endpoint.subqueue.rows(RowKind.OUTBOUND);
        if (rows != null) {
            rows.rewind();
        }
        count(transmission, -transmission.messages, -transmission.bytes);
        Row first = endpoint.subqueue.first(RowKind.OUTBOUND);
        transmission.fragmentsGot =
                first != null && transmission.fragmentsGot < fragmentsOf(first) ? transmission.fragmentsGot : 0;
        transmission.fragmentsSent = transmission.fragmentsGot;
        if (transmission.retryAtMillis != 0 && transmission.retryAtMillis <= turn.nowMillis) {
            transmission.attempts++;
        }
        transmission.retryAtMillis = 0;
        transmission.delay = null;
    }

    public void use(Endpoint endpoint, Transmission transmission, @Nullable Link link) {
        Link before = transmission.link;
        if (before != link) {
            rewind(endpoint, transmission);
            if (before != null) {
                before.users.remove(endpoint);
                linkAgenda.unused(before);
            }
            if (link != null) {
                link.users.add(endpoint);
            }
            transmission.link = link;
        }
    }

    public void count(Transmission transmission, int messages, long bytes) {
        transmission.messages += messages;
        transmission.bytes += bytes;
        Invariant.check(transmission.messages >= 0, "no more is acknowledged than was sent");
        if (transmission.link != null && messages != 0) {
            transmission.link.messages += messages;
            transmission.link.bytes += bytes;
            transmission.link.connection().bytesSent += Math.max(0, bytes);
            if (messages < 0) {
                linkAgenda.touch(transmission.link);
            }
        }
    }

    public static long backOffMillis(Transmission transmission) {
        return Math.min(MAX_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(transmission.attempts, 8));
    }

    public void forget(Endpoint endpoint) {
        if (!state.delayed.isEmpty()) {
            state.delayed.remove(endpoint);
        }
    }
}
