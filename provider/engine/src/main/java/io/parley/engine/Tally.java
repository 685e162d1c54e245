package io.parley.engine;

import io.parley.engine.catalog.Definition;
import io.parley.engine.port.Listing;
import org.jspecify.annotations.Nullable;

/** How many rows a queue or transmission queue holds. */
final class Tally {
    long messages;
    long bytes;

    /** Early and retained rows, which count towards no quota: early ones could keep out the one that they wait for. */
    long others;

    long stagedMessages;
    long stagedBytes;
    long added;
    long removed;

    /** Whether a dialog has been refused for want of room. */
    boolean holdsBack;

    boolean isFull(Definition.@Nullable Quota quota) {
        return quota != null && reaches(quota, 1);
    }

    boolean reaches(Definition.Quota quota, double share) {
        return (quota.messages() > 0 && messages + stagedMessages >= quota.messages() * share)
                || (quota.mebibytes() > 0 && bytes + stagedBytes >= ((long) quota.mebibytes() << 20) * share);
    }

    Listing.Load load() {
        return new Listing.Load(messages, bytes, added, removed);
    }
}
