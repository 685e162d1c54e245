package io.parley.engine.dialog;

import io.parley.engine.link.Transmissions;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.protocol.Delivery;
import io.parley.protocol.Delivery.Status;
import io.parley.protocol.EndpointView;

/** Describes endpoints and messages as clients see them. */
public final class Descriptions {
    private final State state;
    private final Transmissions transmissions;

    public Descriptions(State state, Transmissions transmissions) {
        this.state = state;
        this.transmissions = transmissions;
    }

    /** @param holder whether to show the uncommitted work of the transaction that holds its group */
    public EndpointView of(Endpoint endpoint, boolean holder) {
        EndpointInfo info = endpoint.info;
        return new EndpointView(
                info.handle(),
                endpoint.conversation(),
                info.initiator(),
                holder ? endpoint.subqueue.group.id : info.group(),
                info.service(),
                info.farService(),
                info.farBroker(),
                info.contract(),
                holder ? state.stateOf(endpoint) : endpoint.state(),
                info.priority(),
                info.expiresAtMillis(),
                endpoint.progress.timerAtMillis(),
                endpoint.subqueue.size(RowKind.OUTBOUND),
                transmissions.status(endpoint));
    }

    public Delivery of(String queue, Subqueue subqueue, Status status, Row row, boolean holder) {
        GroupInfo group = subqueue.group.info;
        EndpointView dialog = subqueue.endpoint == null ? null : of(subqueue.endpoint, holder);
        return new Delivery(
                queue,
                status,
                row.order(),
                dialog != null ? dialog.group() : group.shared() ? null : group.id(),
                group.key(),
                dialog,
                row.sequence(),
                row.payload().type(),
                row.priority(),
                row.timeMillis(),
                Math.max(row.deliveries(), row.order() <= subqueue.group.queue.doubtful ? 1 : 0),
                group.deadLetterReason(),
                subqueue.id,
                state.bodies.pieces(row.payload().body()),
                null);
    }

    public static Status statusOf(RowKind rowKind) {
        return switch (rowKind) {
            case RETAINED -> Status.RETAINED;
            case SENT -> Status.SENT;
            case EARLY -> Status.EARLY;
            default -> Status.READY;
        };
    }
}
