package io.parley.engine.messaging;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.capacity.Shares;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.group.Staging;
import io.parley.engine.link.Admission;
import io.parley.engine.link.Router;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.state.Call;
import io.parley.engine.state.NextHop;
import io.parley.engine.state.State;
import io.parley.engine.table.Ids;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import java.util.List;

/** Serves a sender that has gone by the time its message is sent: what cannot arrive becomes a dead letter (OBX-4). */
public final class Rejections {

    private final State state;
    private final Access access;
    private final Shares shares;
    private final BodyWriter bodyWriter;
    private final Staging staging;
    private final Router router;
    private final Admission admission;

    public Rejections(
            State state,
            Access access,
            Shares shares,
            BodyWriter bodyWriter,
            Staging staging,
            Router router,
            Admission admission) {
        this.state = state;
        this.access = access;
        this.shares = shares;
        this.bodyWriter = bodyWriter;
        this.staging = staging;
        this.router = router;
        this.admission = admission;
    }

    /** A message that its target rejects fails its dialog, and the good ones behind it too. So it is caught first. */
    public Request.Screening screen(Request.Screen request) {
        access.requireServer();
        String database = state.catalog.requireDatabase(request.database());
        if (!(request.target() instanceof Target.ToService target)) {
            return new Request.Screening(
                    null,
                    request.target() instanceof Target.ToDialogs ? admission.checkOf(database, request.type()) : null);
        }
        DialogSpec dialog = target.dialog();
        NextHop way = router.route(database, dialog.to(), dialog.toBroker(), true, 0);
        if (way instanceof NextHop.Local local) {
            ErrorBody error = admission.checkService(local.database(), dialog.to(), dialog.contract());
            error = error == null
                    ? admission.checkType(local.database(), dialog.contract(), request.type(), true)
                    : error;
            return new Request.Screening(
                    error == null ? null : error.description(), admission.checkOf(local.database(), request.type()));
        }
        // A service in a database whose broker is disabled is only waited for.
        boolean known = state.catalog.databases().stream()
                .anyMatch(each -> state.catalog.service(Kind.DATABASE.key(each.name()), dialog.to()) != null);
        return new Request.Screening(
                way instanceof NextHop.Delayed delayed && !known ? delayed.reason() : null,
                admission.checkOf(database, request.type()));
    }

    public Request.Done reject(Request.Reject request, Call call) {
        access.requireServer();
        bodyWriter.requireRoom();
        GroupInfo group = DeadLetters.groupOf(
                call.database(),
                Ids.derive("outbox", call.database(), request.destination(), request.key()),
                request.key(),
                request.reason(),
                null);
        shares.admit(shares.ofQueue(call.database(), group.queue()), false);
        Payload payload =
                new Payload(bodyWriter.store(request.content(), List.of()), request.content().length, BuiltIns.DEFAULT);
        staging.stage(call.transaction(), new Operation.Enqueue(group, payload, DeadLetters.PRIORITY));
        return Request.Done.DONE;
    }
}
