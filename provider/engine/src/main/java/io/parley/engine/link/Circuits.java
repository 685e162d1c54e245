package io.parley.engine.link;

import static java.util.Objects.requireNonNull;

import io.parley.engine.state.Link;
import io.parley.protocol.link.Frame;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Handles the two ends of a <i>circuit</i>, which is a path to another instance through forwarders. Once it is open,
 * each end treats it as a link of its own, so acknowledgements and replies need no route.
 */
public final class Circuits {
    public static final int MAX_HOPS = 32;

    private final LinkPool links;

    public Circuits(LinkPool links) {
        this.links = links;
    }

    public static Frame.Open purpose(String service, @Nullable UUID broker, @Nullable UUID instance) {
        return new Frame.Open(service, broker, instance, MAX_HOPS, "", Link.MAX_BYTES);
    }

    /** Puts a hop's login in front of the path of logins that lie beyond it. */
    public static String through(Link hop, String path) {
        return path.isEmpty() ? hop.login : hop.login + ">" + path;
    }

    /** A circuit over a connection that is up, opened if it is new. */
    public Link over(Link carrier, Frame.Open purpose) {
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
            links.keep(circuit);
        }
        return circuit;
    }

    public void opened(Link circuit, Frame.Opened opened) {
        if (circuit.dialling) {
            circuit.windowBytes = window(opened.windowBytes());
            links.established(circuit, through(requireNonNull(circuit.carrier), opened.path()));
        }
    }

    public void accept(Link carrier, long id, Frame.Open open) {
        Link circuit = new Link(null, carrier);
        circuit.id = id;
        circuit.windowBytes = window(open.windowBytes());
        carrier.circuits.put(id, circuit);
        links.send(circuit, new Frame.Opened("", circuit.windowBytes));
        links.established(circuit, through(carrier, open.path()));
    }

    private static long window(long bytes) {
        return Math.max(1, Math.min(bytes, Link.MAX_BYTES));
    }
}
