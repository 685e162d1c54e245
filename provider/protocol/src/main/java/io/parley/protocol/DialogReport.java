package io.parley.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One side of a dialog, as it stands.
 *
 * @param steps its first stored messages, by where they are
 */
public record DialogReport(
        String database,
        EndpointView view,
        String queue,
        long sent,
        long received,
        @Nullable ErrorBody failure,
        boolean encrypted,
        boolean locked,
        Request.@Nullable FailingGroup trouble,
        List<Step> steps) {
    /** Where a message is. */
    public enum Place {
        WAITING_TO_GO,
        SENT,
        EARLY,
        IN_QUEUE,
        RECEIVED
    }

    /** A message. */
    public record Step(Place place, long sequence, String type, long atMillis) {}
}
