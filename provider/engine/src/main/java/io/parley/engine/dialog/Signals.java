package io.parley.engine.dialog;

import io.parley.engine.link.LinkPool;
import io.parley.engine.link.Transmissions;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Link;
import io.parley.engine.state.State;
import io.parley.protocol.link.Frame;
import java.util.List;
import java.util.function.Consumer;

/** Sends the frames of a dialog that are not messages. */
public final class Signals {
    private final State state;
    private final Transmissions transmissions;
    private final LinkPool links;
    private final DialogSecurity dialogSecurity;
    private final Consumer<Frame> local;

    /** @param local takes a frame whose far side is in this instance */
    public Signals(
            State state,
            Transmissions transmissions,
            LinkPool links,
            DialogSecurity dialogSecurity,
            Consumer<Frame> local) {
        this.state = state;
        this.transmissions = transmissions;
        this.links = links;
        this.dialogSecurity = dialogSecurity;
        this.local = local;
    }

    /** Sends a frame that is not a message to the far side, if that can be reached just now. It is not retried. */
    public void tell(Endpoint endpoint, Frame frame) {
        if (state.instance.equals(endpoint.info.farInstance())) {
            local.accept(frame);
            return;
        }
        Link link = links.to(endpoint.info.peer());
        if (link == null) {
            transmissions.awaitChange(endpoint);
        } else {
            links.send(link, frame, List.of(), dialogSecurity.sealingOf(endpoint));
        }
    }

    public Frame ack(Endpoint endpoint) {
        return new Frame.Ack(
                endpoint.addressee().far(), state.databaseOf(endpoint).broker(), endpoint.progress.received());
    }
}
