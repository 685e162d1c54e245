package io.parley.api.spi;

import io.parley.api.Dialogs;

/** A message that knows its session. Containers and pools wrap sessions, but hand out the provider's own messages. */
public interface DialogsSource {
    /** The dialogs of the session that made or received this message. */
    Dialogs dialogs();
}
