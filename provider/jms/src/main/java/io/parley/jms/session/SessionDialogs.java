package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.api.ConversationGroup;
import io.parley.api.Dialog;
import io.parley.api.DialogBuilder;
import io.parley.api.DialogInfo;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.FailingGroup;
import io.parley.api.ParleyException;
import io.parley.api.ReceiveBuilder;
import io.parley.api.Results;
import io.parley.jms.Failures;
import io.parley.jms.message.ParleyMessage;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Execution;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** {@link Dialogs} on a session. */
final class SessionDialogs implements Dialogs {
    /** What a trace shows as the destination. A handle would give each dialog's spans a name of their own. */
    private static final Destination ANY_DIALOG = (Queue) () -> "dialog";

    final ParleySession session;
    final String database;

    private final Port port;

    SessionDialogs(ParleySession session) {
        this.session = session;
        this.database = session.client.database();
        this.port = session.client.port();
    }

    /** Runs a request in the session's transaction. */
    <R> R call(LongFunction<Request<R>> request) {
        return open(() -> session.work.call(request));
    }

    <R> R open(Failures.Call<R> call) {
        return Failures.api(() -> {
            session.checkOpen();
            return call.run();
        });
    }

    static DialogInfo infoOf(EndpointView view) {
        return new DialogInfo(
                view.handle(),
                view.conversation(),
                view.initiator(),
                view.group(),
                view.service(),
                view.farService(),
                Optional.ofNullable(view.farBroker()),
                view.contract(),
                DialogInfo.State.valueOf(view.state().name()),
                view.priority(),
                Instant.ofEpochMilli(view.expiresAtMillis()),
                view.timerAtMillis() == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(view.timerAtMillis())),
                view.untransmitted(),
                view.transmissionStatus());
    }

    /** Rounded up, and at most a thousand years. */
    static long millisOf(Duration duration) {
        Duration longest = Duration.ofDays(365_000);
        return duration.abs().compareTo(longest) > 0
                ? longest.toMillis() * (duration.isNegative() ? -1 : 1)
                : duration.plusNanos(999_999).toMillis();
    }

    @Override
    public DialogBuilder begin(String fromService) {
        return new SessionDialogBuilder(this, requireNonNull(fromService, "fromService"));
    }

    @Override
    public Dialog dialog(UUID handle) {
        return new SessionDialog(this, requireNonNull(handle, "handle"));
    }

    @Override
    public ConversationGroup group(UUID id) {
        return new SessionGroup(this, requireNonNull(id, "id"));
    }

    @Override
    public DialogMessage read(Message message) {
        if (message instanceof ParleyMessage own && own.delivery != null) {
            return new ReceivedMessage(this, own, own.delivery);
        }
        throw new ParleyException(
                Errors.BAD_ARGUMENT, "The message was not received from Parley, so has no dialog or group.", null);
    }

    @Override
    public ReceiveBuilder from(String queue) {
        return new SessionReceive(this, requireNonNull(queue, "queue"));
    }

    @Override
    public void send(Collection<Dialog> dialogs, String messageType, Message message) {
        requireNonNull(messageType, "messageType");
        checkBody(message);
        Target target =
                new Target.ToDialogs(dialogs.stream().map(Dialog::handle).toList());
        open(() -> {
            new ParleyProducer(
                            session,
                            null,
                            SendOptions.DEFAULTS,
                            (to, same, options, listener) ->
                                    Failures.apiRun(() -> session.sender.send(target, messageType, message)))
                    .send(ANY_DIALOG, message);
            return true;
        });
    }

    static void checkBody(@Nullable Object body) {
        if (body == null) {
            throw new ParleyException(
                    Errors.NULL_BODY, "The body is null. To send none, call send(messageType).", null);
        }
    }

    @Override
    public void commitWith(String source, java.sql.Connection connection) {
        requireNonNull(source, "source");
        requireNonNull(connection, "connection");
        open(() -> {
            session.end(true, "commitWith", new JoinedCommit(session, source, connection)::run);
            return true;
        });
    }

    @Override
    public void savepoint(String name) {
        requireNonNull(name, "name");
        open(() -> port.call(new Request.Save(transaction(), name)));
    }

    @Override
    public void rollbackTo(String savepoint) {
        requireNonNull(savepoint, "savepoint");
        session.work.prefetched.giveBack();
        open(() -> port.call(new Request.RollbackTo(transaction(), savepoint)));
    }

    @Override
    public Results execute(String script) {
        return open(() -> {
            // A script may receive, and must not overtake what is leased.
            session.work.prefetched.giveBack();
            return ScriptResults.of(port.execute(Execution.alone(database, "statements", script)
                    .within(session.work.transaction(), session.work.lender())));
        });
    }

    @Override
    public List<DialogMessage> browse(String queue, int max) {
        return open(() -> {
            Iterator<ParleyMessage> rows =
                    ParleyBrowser.list(session, requireNonNull(queue, "queue"), max, false, null, row -> true);
            List<DialogMessage> messages = new ArrayList<>();
            while (messages.size() < max && rows.hasNext()) {
                messages.add(read(rows.next()));
            }
            return messages;
        });
    }

    @Override
    public List<DialogInfo> endpoints(int max) {
        return ask(new Request.ListEndpoints(database, false, max)).stream()
                .map(SessionDialogs::infoOf)
                .toList();
    }

    @Override
    public List<DialogInfo> transmitting(int max) {
        return ask(new Request.ListEndpoints(database, true, max)).stream()
                .map(SessionDialogs::infoOf)
                .toList();
    }

    @Override
    public List<FailingGroup> failingGroups(int max) {
        return ask(new Request.ListFailingGroups(database, max)).stream()
                .map(each -> new FailingGroup(
                        group(each.group()),
                        each.queue(),
                        Optional.ofNullable(each.key()),
                        each.failures(),
                        each.parked(),
                        each.cause()))
                .toList();
    }

    private <R> R ask(Request.Query<R> query) {
        return open(() -> port.call(query));
    }

    private long transaction() {
        long transaction = session.work.transaction();
        if (transaction == Request.NO_TRANSACTION) {
            throw Failures.illegalState("Savepoints need a transaction. Use a transacted session.");
        }
        return transaction;
    }
}
