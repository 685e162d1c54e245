package io.parley.broker.lines;

import io.parley.jms.message.Messages;
import io.parley.protocol.catalog.DialogSpec;
import org.jspecify.annotations.Nullable;

/**
 * A message that is to be sent. Unset times are 0.
 *
 * @param type its type on a dialog
 * @param terms of the dialog that it was on
 */
public record Line(
        @Nullable String key,
        String type,
        int priority,
        @Nullable DialogSpec terms,
        long dueAtMillis,
        long expiresAtMillis,
        Messages.Encoded content) {}
