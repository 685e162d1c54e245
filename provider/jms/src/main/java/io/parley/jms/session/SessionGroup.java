package io.parley.jms.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.api.ConversationGroup;
import io.parley.protocol.Content;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** {@link ConversationGroup} on a session. Two are equal if they have the same id. */
record SessionGroup(SessionDialogs dialogs, UUID id) implements ConversationGroup {
    @Override
    public Optional<String> state() {
        return content()
                .map(content -> Objects.requireNonNullElseGet(content.text(), () -> new String(content.body(), UTF_8)));
    }

    @Override
    public Optional<byte[]> stateBytes() {
        return content().map(Content::body);
    }

    @Override
    public void setState(String state) {
        set(Content.ofText(new byte[0], state).encode());
    }

    @Override
    public void setState(byte[] state) {
        set(new Content(Content.Format.BYTES, new byte[0], state).encode());
    }

    @Override
    public void clearState() {
        set(new byte[0]);
    }

    @Override
    public void retry() {
        mend(Request.Remedy.RETRY);
    }

    @Override
    public void skip() {
        mend(Request.Remedy.SKIP);
    }

    @Override
    public void deadLetter() {
        mend(Request.Remedy.DEAD_LETTER);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SessionGroup group && group.id.equals(id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return "group:" + id;
    }

    /** Reads the body while the lock is still held. */
    private Optional<Content> content() {
        Port port = dialogs.session.client.port();
        return dialogs.open(() -> dialogs.session.work.within(transaction -> {
            byte[] state = port.read(new Request.GetGroupState(transaction, dialogs.database, id));
            return state.length == 0 ? Optional.empty() : Optional.of(Content.decode(state));
        }));
    }

    private void set(byte[] content) {
        dialogs.call(transaction -> new Request.SetGroupState(transaction, dialogs.database, id, content));
    }

    private void mend(Request.Remedy remedy) {
        dialogs.call(transaction -> new Request.Mend(transaction, dialogs.database, id, remedy));
    }
}
