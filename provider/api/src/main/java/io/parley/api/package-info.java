/**
 * Dialogs, conversation groups and the embedded broker. Start at {@link io.parley.api.Dialogs} or {@link
 * io.parley.api.EmbeddedBroker}. It touches only Jakarta Messaging.
 */
@NullMarked
package io.parley.api;

import org.jspecify.annotations.NullMarked;
