package io.parley.jms.message;

import io.parley.api.Dialogs;
import io.parley.jms.client.Temporaries;

/** What a message needs of the session that made or received it. */
public interface MessageOwner {
    void acknowledge();

    Dialogs dialogs();

    Temporaries temporaries();
}
