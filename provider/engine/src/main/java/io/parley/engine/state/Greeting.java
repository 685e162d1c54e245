package io.parley.engine.state;

import io.parley.engine.table.Ids;
import io.parley.protocol.link.Frame;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The progress of a link's greeting, in which the two instances introduce themselves and check each other's history.
 */
public final class Greeting {
    public Frame.@Nullable Hello hello;
    public UUID peer = Ids.NO_ID;

    /** The epoch that the far side was asked about. */
    public @Nullable UUID recalled;

    public boolean answered;
}
