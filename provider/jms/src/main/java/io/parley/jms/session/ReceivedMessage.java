package io.parley.jms.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.api.ConversationGroup;
import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.ParleyException;
import io.parley.jms.Failures;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.message.ParleyTextMessage;
import io.parley.protocol.Delivery;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.error.Errors;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Optional;

/** {@link DialogMessage} over a received JMS message. */
record ReceivedMessage(SessionDialogs dialogs, ParleyMessage jms, Delivery delivery) implements DialogMessage {
    @Override
    public String type() {
        return Objects.requireNonNullElse(jms.getJMSType(), delivery.type());
    }

    @Override
    public String text() {
        if (jms instanceof ParleyTextMessage message) {
            return requireNonNullElse(message.getText(), "");
        }
        byte[] bytes = bytes();
        int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xFF) << 8 | (bytes[1] & 0xFF);
        return new String(bytes, mark == 0xFFFE || mark == 0xFEFF ? StandardCharsets.UTF_16 : UTF_8);
    }

    @Override
    public byte[] bytes() {
        return jms instanceof ParleyTextMessage
                ? text().getBytes(UTF_8)
                : Failures.api(() -> requireNonNullElse(jms.getBody(byte[].class), new byte[0]));
    }

    @Override
    public Optional<Failure> failure() {
        ErrorBody error = delivery.type().equals(ERROR) ? ErrorBody.parse(text()) : null;
        return error == null ? Optional.empty() : Optional.of(new Failure(error.code(), error.description()));
    }

    @Override
    public long sequence() {
        return delivery.sequence();
    }

    @Override
    public Status status() {
        return Status.valueOf(delivery.status().name());
    }

    @Override
    public Dialog dialog() {
        if (delivery.dialog() == null) {
            throw new ParleyException(
                    Errors.BAD_ARGUMENT,
                    "The message came from plain queue '" + delivery.queue()
                            + "', not on a dialog. Send it to service:NAME.",
                    null);
        }
        return dialogs.dialog(delivery.dialog().handle());
    }

    @Override
    public ConversationGroup group() {
        if (delivery.group() == null) {
            throw new ParleyException(
                    Errors.BAD_ARGUMENT, "The message is in no group. Send it with a JMSXGroupID.", null);
        }
        return dialogs.group(delivery.group());
    }

    @Override
    public String toString() {
        return type() + " #" + sequence();
    }
}
