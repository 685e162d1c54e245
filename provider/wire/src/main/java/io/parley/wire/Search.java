package io.parley.wire;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One dial of a list of addresses. The first that answers wins, and it fails once each has failed. Thread-safe. */
final class Search {
    final List<Place> places;
    final String tag;

    /** The silent link that the winner would replace, if there is one. */
    final @Nullable ChannelLink silent;

    private final @Nullable String[] failures;
    private final long silence;
    private boolean over;

    record Place(String host, int port) {}

    Search(List<Place> places, String tag, @Nullable ChannelLink silent) {
        this.places = places;
        this.tag = tag;
        this.silent = silent;
        silence = silent == null ? 0 : silent.silences();
        failures = new String[places.size()];
    }

    synchronized boolean isOver() {
        return over || (silent != null && (!silent.isSilent() || silent.silences() != silence));
    }

    /** Whether the caller is the first to end it. */
    synchronized boolean end() {
        boolean first = !isOver();
        over = true;
        return first;
    }

    /** Returns all the reasons if this failure ends it. */
    synchronized @Nullable String failed(int place, String reason) {
        failures[place] = reason;
        return Stream.of(failures).allMatch(Objects::nonNull) && end() ? String.join(" ", failures) : null;
    }
}
