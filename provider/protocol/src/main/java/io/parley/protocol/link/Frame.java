package io.parley.protocol.link;

import io.parley.protocol.ErrorBody;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One unit of the protocol between instances. Only {@link Transfer} is stored and retried; the rest are answers or hints. */
public sealed interface Frame {
    /** The first frame of the greeting, sent each way: who the sender is, which of its runs this is, and its time. */
    @Tag(1)
    record Hello(UUID instance, UUID epoch, long atMillis) implements Frame {}

    /**
     * A <i>mark</i>: a point in an instance's history that a peer remembers, with that instance's time at their
     * greeting.
     */
    record Mark(UUID epoch, long stamp, long atMillis) {}

    /** The second frame of the greeting: what the sender remembers of the receiver's history. */
    @Tag(10)
    record Recall(@Nullable Mark mark) implements Frame {}

    /** Whether an instance's history has the point that its peer remembers. */
    enum Continuity {
        WHOLE,
        RESTORED,
        LOST
    }

    /** The third frame of the greeting: whether the sender's history has that point, and its enabled brokers. */
    @Tag(11)
    record Welcome(Continuity continuity, List<UUID> brokers) implements Frame {}

    /**
     * Begins a circuit: a link of its own, through forwarders, to wherever a service is.
     *
     * @param instance the only one that may answer
     * @param path the logins behind the sender, as each forwarder saw them
     */
    @Tag(12)
    record Open(
            String service, @Nullable UUID broker, @Nullable UUID instance, int hops, String path, long windowBytes)
            implements Frame {}

    /** The circuit has reached its end. */
    @Tag(13)
    record Opened(String path, long windowBytes) implements Frame {}

    /** The circuit has ended, or did not begin. */
    @Tag(14)
    record Shut(String reason) implements Frame {}

    /** This many fragments of a message are in the receiver's hands. A restart loses them. */
    @Tag(15)
    record Got(Addressee to, long sequence, int fragments) implements Addressed {}

    /** A frame for one endpoint. */
    sealed interface Addressed extends Frame {
        Addressee to();
    }

    /** Definitions changed here, so what was refused is worth trying again. */
    @Tag(2)
    record Changed(List<UUID> brokers) implements Frame {}

    /** Names the endpoint that a frame is for. Only the instances that carry the dialog ever see this conversation id. */
    record Addressee(UUID conversation, boolean initiator) {
        /** What applications know the conversation by. */
        public UUID shown() {
            ByteWriter id = new ByteWriter(16);
            id.writeFixedLong(conversation.getMostSignificantBits());
            id.writeFixedLong(conversation.getLeastSignificantBits());
            return UUID.nameUUIDFromBytes(id.toByteArray());
        }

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
     * @param fragments 0 for a message that travels whole
     * @param attempt tells this copy from others, and comes back in a refusal
     * @param token that of the last {@link Challenge}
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
            long liveMillis,
            int fragment,
            int fragments,
            long attempt,
            @Nullable UUID token)
            implements Addressed {
        /** The answer that has its sender wait, and try again. */
        public Refusal refusal(String reason) {
            return new Refusal(to.far(), reason);
        }

        /** A large message's first piece travels last, since it is stored with the list of the others. */
        public boolean isLast() {
            return fragment + 1 >= fragments;
        }
    }

    /** Every message numbered below {@code next} is durably here. */
    @Tag(4)
    record Ack(Addressee to, UUID fromBroker, long next) implements Addressed {}

    /**
     * A message was not taken for a reason that may pass (XMT-10).
     *
     * @param stranger whether the sender of this knows nothing of the dialog
     * @param forwards whether it would carry a circuit for it, to this broker if its routes choose one
     */
    @Tag(5)
    record Refusal(
            Addressee to,
            String reason,
            boolean stranger,
            boolean forwards,
            @Nullable UUID broker,
            long attempt) implements Addressed {
        public Refusal(Addressee to, String reason) {
            this(to, reason, false, false, null, 0);
        }
    }

    /** A secured dialog must begin with this token, so that a recording of it cannot begin it again. */
    @Tag(16)
    record Challenge(Addressee to, UUID token) implements Addressed {}

    /** A message was rejected for good (XMT-11). The messages below {@code next} did arrive. */
    @Tag(6)
    record Failure(Addressee to, ErrorBody error, long next) implements Addressed {}

    /** This side of a managed dialog has consumed everything, at these counts, and is ready to retire. */
    @Tag(7)
    record Quiet(Addressee to, long sent, long received, boolean closing) implements Addressed {}

    /** A closed endpoint says what {@link Settled} says, and asks the far side for the same. */
    @Tag(8)
    record Closed(Addressee to, long stamp) implements Addressed {}

    /** Promises that no frame with this stamp or a later one repeats a message of the dialog. */
    @Tag(9)
    record Settled(Addressee to, long stamp) implements Addressed {}
}
