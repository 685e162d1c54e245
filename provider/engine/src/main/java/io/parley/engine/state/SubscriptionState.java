package io.parley.engine.state;

import io.parley.engine.host.Caller;
import io.parley.protocol.Selector;
import io.parley.protocol.catalog.Definition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription at run time. */
public final class SubscriptionState {
    public final String database;
    public final Definition.Subscription definition;

    public @Nullable Selector selector;

    public final List<Caller> consumers = new ArrayList<>();

    public SubscriptionState(String database, Definition.Subscription definition) {
        this.database = database;
        this.definition = definition;
    }
}
