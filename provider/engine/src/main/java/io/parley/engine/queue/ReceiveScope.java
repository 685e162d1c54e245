package io.parley.engine.queue;

import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.SelectorIndex;
import io.parley.engine.state.Subqueue;
import io.parley.protocol.catalog.Definition;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a receive's {@code Source} refers to: a queue, perhaps narrowed to a group or one of its subqueues. */
public record ReceiveScope(
        Definition.Queue definition,
        QueueState queue,
        @Nullable Group group,
        @Nullable Subqueue subqueue,
        @Nullable SelectorIndex selectorIndex,
        boolean dialogs,
        @Nullable Predicate<Subqueue> permitted) {}
