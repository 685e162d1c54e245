package io.parley.api;

import java.time.Duration;
import java.util.UUID;

/** The terms of a new dialog. Only {@link #to} is required. */
public interface DialogBuilder {
    /** Names the target service, which may be in another database or instance, and need not exist yet. */
    DialogBuilder to(String service);

    /** Names the broker id of the target's database. */
    DialogBuilder broker(UUID brokerId);

    /** Names the contract; the default is {@code DEFAULT}. */
    DialogBuilder contract(String contract);

    /** Makes the dialog fail on both sides after this long, rounded up to whole seconds. */
    DialogBuilder lifetime(Duration lifetime);

    /**
     * Keeps its messages in this instance until a remote service binding secures them. With a binding, they are secured
     * anyway.
     */
    DialogBuilder encrypted();

    /** Puts it in the same group as another dialog of the initiating service. */
    DialogBuilder relatedTo(Dialog dialog);

    /** Puts it in the group with this id, which is created if it does not exist. */
    DialogBuilder inGroup(UUID groupId);

    /** Begins the dialog and locks its group. The target learns of it from the first message. */
    Dialog open();
}
