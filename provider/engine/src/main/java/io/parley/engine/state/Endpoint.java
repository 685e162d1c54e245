package io.parley.engine.state;

import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.TypeNames;
import io.parley.protocol.DialogState;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.link.Frame;
import java.util.Comparator;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One side of a dialog. Its transitions are in {@code Lifecycle}. */
public final class Endpoint {
    public static final Comparator<Endpoint> OLDEST_FIRST = Comparator.comparingLong(each -> each.serial);

    public final Subqueue subqueue;
    public EndpointInfo info;
    public Progress progress = Progress.OUTBOUND;

    /** Begun by a transaction that has not committed. */
    public boolean provisional;

    /** The transaction that has begun the dialog or moved it to another group, and has not committed. */
    public @Nullable Transaction placedBy;

    public boolean deleted;
    public int stagedEnds;
    public int stagedTimers;

    /** When it was last used, and when it may next ask its far side something unsequenced. */
    public long activeMillis;

    public long askMillis;

    public Alarms.@Nullable Alarm alarm;

    /** Present only while it has something to transmit, or a link to keep. */
    public @Nullable Transmission transmission;

    /** How many times it is on the agenda. It is handled only at the last of them. */
    public int touches;

    /** See {@link State#nextSerial}. A provisional endpoint comes last. */
    public long serial = Long.MAX_VALUE;

    /** Whether it has been packed, so that this object no longer stands for it. */
    public boolean packed;

    /** When to tend it, as long as it has no alarm. */
    public long dueMillis = PackedDialogs.AT_ONCE;

    /** When it joined its {@link Lineup}, and whether it has been touched since. */
    public long linedUpMillis;

    public boolean stirred;

    @Nullable
    Lineup lineup;

    @Nullable
    Endpoint ahead;

    @Nullable
    Endpoint behind;

    private @Nullable UUID shown;

    public Endpoint(EndpointInfo info, Group group, TypeNames types) {
        this.info = info;
        this.subqueue = new Subqueue(info.handle(), group, this, types);
    }

    public UUID handle() {
        return subqueue.id;
    }

    public DialogState state() {
        return progress.state();
    }

    /** What applications know the conversation by. The id in frames stays secret, since it lets a peer move the dialog. */
    public UUID conversation() {
        if (shown == null) {
            shown = addressee().shown();
        }
        return shown;
    }

    public Frame.Addressee addressee() {
        return new Frame.Addressee(info.conversation(), info.initiator());
    }

    @Override
    public String toString() {
        return "dialog " + handle() + " between '" + info.service() + "' and '" + info.farService() + "'";
    }

    /** Whether the far side has yet to acknowledge an Error, which is then the first row. */
    public boolean owesError() {
        Row first = subqueue.first(RowKind.OUTBOUND);
        return first != null && first.payload().type().equals(BuiltIns.ERROR);
    }

    /** Notes a send or a receive, which puts off the dialog's retirement. */
    public void used(long nowMillis) {
        activeMillis = nowMillis;
        askMillis = 0;
    }
}
