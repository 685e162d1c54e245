package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.api.ConversationGroup;
import io.parley.api.Dialog;
import io.parley.api.DialogInfo;
import io.parley.api.DialogMessage;
import io.parley.api.ParleyException;
import io.parley.jms.message.ParleyBytesMessage;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.message.ParleyTextMessage;
import io.parley.jms.message.Spool;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** {@link Dialog} on a session. Two are equal if they have the same handle. */
record SessionDialog(SessionDialogs dialogs, UUID handle) implements Dialog {
    @Override
    public DialogInfo info() {
        return SessionDialogs.infoOf(
                dialogs.call(transaction -> new Request.Describe(transaction, dialogs.database, handle)));
    }

    @Override
    public ConversationGroup group() {
        return dialogs.group(info().groupId());
    }

    @Override
    public void send(String messageType) {
        send(messageType, new ParleyMessage(dialogs.session));
    }

    @Override
    public void send(String messageType, String text) {
        SessionDialogs.checkBody(text);
        send(messageType, new ParleyTextMessage(dialogs.session, text));
    }

    @Override
    public void send(String messageType, byte[] body) {
        SessionDialogs.checkBody(body);
        send(messageType, new ParleyBytesMessage(dialogs.session, new Spool(body)));
    }

    @Override
    public void send(String messageType, Message message) {
        dialogs.send(List.of(this), messageType, message);
    }

    @Override
    public Optional<DialogMessage> receive(Duration wait) {
        return new SessionReceive(dialogs, null)
                .where(this).top(1).waitUpTo(wait).receive().stream().findFirst();
    }

    @Override
    public void startTimer(Duration timeout) {
        long timeoutMillis = SessionDialogs.millisOf(timeout);
        dialogs.call(transaction -> new Request.StartTimer(transaction, dialogs.database, handle, timeoutMillis));
    }

    @Override
    public void moveTo(UUID groupId) {
        requireNonNull(groupId, "groupId");
        dialogs.call(transaction -> new Request.Move(transaction, dialogs.database, handle, groupId));
    }

    @Override
    public void end() {
        end(null, false);
    }

    @Override
    public void endWithError(int code, @Nullable String description) {
        if (description == null) {
            throw new ParleyException(Errors.NO_DESCRIPTION, "An error needs a description.", null);
        }
        end(new ErrorBody(code, description), false);
    }

    @Override
    public void cleanUp() {
        end(null, true);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SessionDialog dialog && dialog.handle.equals(handle);
    }

    @Override
    public int hashCode() {
        return handle.hashCode();
    }

    @Override
    public String toString() {
        return "dialog:" + handle;
    }

    private void end(@Nullable ErrorBody error, boolean cleanup) {
        dialogs.call(transaction -> new Request.End(transaction, dialogs.database, handle, error, cleanup));
    }
}
