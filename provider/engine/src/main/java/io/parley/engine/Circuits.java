package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.link.Frame;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The two ends of a circuit. Once it is open, each treats it as a link of its own, so acknowledgements and replies need no route. */
final class Circuits {
    static final int MAX_HOPS = 32;

    private final Core core;

    Circuits(Core core) {
        this.core = core;
    }

    static Frame.Open purpose(String service, @Nullable UUID broker, @Nullable UUID instance) {
        return new Frame.Open(service, broker, instance, MAX_HOPS, "", Link.MAX_BYTES);
    }

    /** The logins beyond a hop, as seen from this side of it. */
    static String through(Link hop, String path) {
        return path.isEmpty() ? hop.login : hop.login + ">" + path;
    }

    /** A circuit over a connection that is up, opened if it is new. */
    Link over(Link carrier, Frame.Open purpose) {
        Link circuit = carrier.wanted.get(purpose);
        if (circuit == null && purpose.instance() != null) {
            circuit = carrier.wanted.values().stream()
                    .filter(each -> purpose.instance().equals(each.instance))
                    .findFirst()
                    .orElse(null);
        }
        if (circuit == null) {
            circuit = new Link("'" + purpose.service() + "' through " + carrier.label(), carrier);
            circuit.purpose = purpose;
            carrier.wanted.put(purpose, circuit);
            core.links.keep(circuit);
        }
        return circuit;
    }

    void open(Link circuit) {
        circuit.id = newId();
        requireNonNull(circuit.carrier).circuits.put(circuit.id, circuit);
        core.links.send(circuit, requireNonNull(circuit.purpose));
    }

    void opened(Link circuit, Frame.Opened opened) {
        if (circuit.dialling) {
            circuit.windowBytes = window(opened.windowBytes());
            core.links.established(circuit, through(requireNonNull(circuit.carrier), opened.path()));
        }
    }

    void accept(Link carrier, long id, Frame.Open open) {
        Link circuit = new Link(null, carrier);
        circuit.id = id;
        circuit.windowBytes = window(open.windowBytes());
        carrier.circuits.put(id, circuit);
        core.links.send(circuit, new Frame.Opened("", circuit.windowBytes));
        core.links.established(circuit, through(carrier, open.path()));
    }

    /** Their users go back to the carrier, and open new circuits once it is up. */
    void carrierDown(Link carrier, String reason) {
        List.copyOf(carrier.circuits.values()).forEach(circuit -> core.links.down(circuit, reason));
        for (Link circuit : carrier.wanted.values()) {
            requireNonNull(circuit.alarm).cancel();
            circuit.alarm = null;
            circuit.users.forEach(core.transmitter::retry);
        }
        carrier.wanted.clear();
    }

    long newId() {
        return core.host.newId().getLeastSignificantBits() | 1;
    }

    private static long window(long bytes) {
        return Math.max(1, Math.min(bytes, Link.MAX_BYTES));
    }
}
