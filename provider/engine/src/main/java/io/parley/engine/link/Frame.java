package io.parley.engine.link;

import io.parley.engine.codec.Tag;
import io.parley.engine.port.ErrorBody;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One unit of the protocol between instances. Only {@link Transfer} is stored and retried; the rest are answers or hints. */
public sealed interface Frame {
    /** The first frame each way. */
    @Tag(1)
    record Hello(UUID instance) implements Frame {}

    /** Definitions changed here, so what was refused is worth trying again. */
    @Tag(2)
    record Changed() implements Frame {}

    /** Names the endpoint that a frame is for. */
    record Addressee(UUID conversation, boolean initiator) {
        public Addressee far() {
            return new Addressee(conversation, !initiator);
        }
    }

    /** What a target needs to create its endpoint. */
    record Terms(
            String fromService,
            String toService,
            String contract,
            boolean namesBroker,
            long lifetimeLeftMillis,
            boolean managed,
            @Nullable String key) {}

    /**
     * A sequenced message.
     *
     * @param firstAcked whether the sender has seen message 0 acknowledged (DLG-17)
     * @param stamp how many records the sender's history held when it sent this
     * @param next as in {@link Ack}, so that an EndDialog never overtakes the acknowledgement of what it answers (XMT-4)
     * @param liveMillis what is left of its time to live, below 0 once that is over; 0 for no limit
     */
    @Tag(3)
    record Transfer(
            Addressee to,
            UUID fromBroker,
            @Nullable UUID toBroker,
            Terms terms,
            long sequence,
            String type,
            boolean firstAcked,
            long stamp,
            long next,
            long delayMillis,
            long liveMillis)
            implements Frame {}

    /** Every message numbered below {@code next} is durably here. */
    @Tag(4)
    record Ack(Addressee to, UUID fromBroker, long next) implements Frame {}

    /** A message was not taken for a reason that may pass (XMT-10). */
    @Tag(5)
    record Refusal(Addressee to, String reason) implements Frame {}

    /** A message was rejected for good (XMT-11). The messages below {@code next} did arrive. */
    @Tag(6)
    record Failure(Addressee to, ErrorBody error, long next) implements Frame {}

    /** This side of a managed dialog has consumed everything, at these counts, and is ready to retire. */
    @Tag(7)
    record Quiet(Addressee to, long sent, long received, boolean closing) implements Frame {}

    /** A closed endpoint says what {@link Settled} says, and asks the far side for the same. */
    @Tag(8)
    record Closed(Addressee to, long stamp) implements Frame {}

    /** No frame stamped this or later repeats a message of the dialog. */
    @Tag(9)
    record Settled(Addressee to, long stamp) implements Frame {}
}
