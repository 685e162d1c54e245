package io.parley.engine;

import io.parley.engine.catalog.Definition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription at run time. */
final class Subscriber {
    final String database;
    final Definition.Subscription definition;

    @Nullable
    Selector selector;

    final List<Caller> consumers = new ArrayList<>();

    Subscriber(String database, Definition.Subscription definition) {
        this.database = database;
        this.definition = definition;
    }
}
