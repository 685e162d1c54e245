package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.api.ConversationGroup;
import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.ParleyException;
import io.parley.api.ReceiveBuilder;
import io.parley.protocol.Source;
import io.parley.protocol.error.Errors;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** {@link ReceiveBuilder} on a session. It works whether or not the connection is started. */
final class SessionReceive implements ReceiveBuilder {
    private final SessionDialogs dialogs;
    private final @Nullable String queue;
    private int top = Integer.MAX_VALUE;
    private @Nullable UUID handle;
    private @Nullable UUID group;
    private @Nullable Duration wait;

    SessionReceive(SessionDialogs dialogs, @Nullable String queue) {
        this.dialogs = dialogs;
        this.queue = queue;
    }

    @Override
    public ReceiveBuilder top(int count) {
        if (count < 1) {
            throw new ParleyException(
                    Errors.BAD_ARGUMENT, "top() needs a count of 1 or more, not " + count + ".", null);
        }
        top = count;
        return this;
    }

    @Override
    public ReceiveBuilder where(Dialog dialog) {
        handle = dialog.handle();
        group = null;
        return this;
    }

    @Override
    public ReceiveBuilder where(ConversationGroup only) {
        group = only.id();
        handle = null;
        return this;
    }

    @Override
    public ReceiveBuilder waitUpTo(Duration time) {
        wait = requireNonNull(time, "wait");
        return this;
    }

    @Override
    public List<DialogMessage> receive() {
        return run(top).stream()
                .flatMap(got -> got.messages().stream())
                .map(dialogs::read)
                .toList();
    }

    @Override
    public Optional<ConversationGroup> nextGroup() {
        return run(0).map(got -> dialogs.group(got.group()));
    }

    private Optional<Receiver.Got> run(int max) {
        ParleySession session = dialogs.session;
        Receiver.Demand demand = new Receiver.Demand(
                List.of(new Source(queue, null, handle, group, true, false)),
                max,
                wait == null ? 0 : Math.max(0, SessionDialogs.millisOf(wait)),
                wait == null,
                false,
                () -> !session.isClosing());
        return dialogs.open(() -> Optional.ofNullable(session.receiver.receive(demand, got -> got)));
    }
}
