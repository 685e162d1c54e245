package io.parley.engine;

import io.parley.engine.Check.Verdict;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands each packet from a connection to the part that it is for. */
final class Switchboard {
    private final Core core;

    Switchboard(Core core) {
        this.core = core;
    }

    void received(long id, Packet packet, @Nullable Verdict verdict, @Nullable String secret) {
        Link connection = core.links.connection(id);
        Link link =
                connection == null || packet.circuit() == 0 ? connection : connection.circuits.get(packet.circuit());
        if (connection != null) {
            connection.framesReceived++;
            connection.bytesReceived += packet.content().length;
            connection.activeMillis = core.nowMillis;
        }
        Frame frame = packet.frame();
        if (link == null) {
            if (connection != null) {
                core.forwarder.received(connection, packet);
            }
        } else if (frame instanceof Frame.Addressed) {
            if (link.isUp() && core.history.isCurrent(link)) {
                forEndpoint(new Parcel(link, packet, verdict, secret));
            }
        } else if (frame instanceof Frame.Changed changed) {
            link.claims(changed.brokers());
            core.links.changed(link);
        } else if (link.carrier != null && frame instanceof Frame.Opened opened) {
            core.circuits.opened(link, opened);
        } else if (link.carrier != null && frame instanceof Frame.Shut shut) {
            core.links.down(link, shut.reason());
        } else {
            core.history.received(link, frame);
        }
    }

    private void forEndpoint(Parcel parcel) {
        long before = core.state.stamp;
        core.trace.carried(parcel.packet().frame(), parcel.link(), "Received");
        Frame answer = core.arrivals.fromNetwork(parcel);
        core.trace.answered(parcel.packet().frame(), answer);
        if (core.state.stamp != before && parcel.link().isUp()) {
            core.history.restsOn(parcel.link(), parcel.packet().stamp());
        }
        if (answer != null) {
            core.links.send(parcel.link(), answer, List.of(), Sealing.of(parcel.secret()));
        }
    }
}
