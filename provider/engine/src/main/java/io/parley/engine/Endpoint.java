package io.parley.engine;

import io.parley.engine.link.Frame;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.port.DialogState;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One side of a dialog. Its transitions are in {@link Lifecycle}. */
final class Endpoint {
    final Lane lane;
    EndpointInfo info;
    Progress progress = Progress.OUTBOUND;

    /** Begun by a transaction that has not committed. */
    boolean provisional;

    /** The transaction that has begun or moved it, and not committed. */
    @Nullable
    Transaction placedBy;

    boolean deleted;
    int stagedEnds;
    int stagedTimers;

    /** When it was last used, and when it may next ask its far side something unsequenced. */
    long activeMillis;

    long askMillis;

    Alarms.@Nullable Alarm alarm;

    /** Present only while it has something to transmit, or a link to keep. */
    @Nullable
    Flight flight;

    /** How often it stands on the agenda; only the last place counts. */
    int touches;

    private @Nullable UUID shown;

    Endpoint(EndpointInfo info, Group group, TypeNames types) {
        this.info = info;
        this.lane = new Lane(info.handle(), group, this, types);
    }

    UUID handle() {
        return lane.id;
    }

    DialogState state() {
        return progress.state();
    }

    /** What applications know the conversation by. The id in frames stays secret, since it lets a peer move the dialog. */
    UUID conversation() {
        if (shown == null) {
            shown = addressee().shown();
        }
        return shown;
    }

    Frame.Addressee addressee() {
        return new Frame.Addressee(info.conversation(), info.initiator());
    }

    @Override
    public String toString() {
        return "dialog " + handle() + " between '" + info.service() + "' and '" + info.farService() + "'";
    }
}
