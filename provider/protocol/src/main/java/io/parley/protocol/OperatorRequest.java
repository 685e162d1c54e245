package io.parley.protocol;

import io.parley.protocol.Request.Done;
import io.parley.protocol.Request.Remedy;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.codec.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The requests by which an operator sees what is going on, and puts it right. */
public sealed interface OperatorRequest<R> extends Request.Operating<R> {
    /** Completes a prepared branch heuristically. Its transaction manager is told so until it forgets the branch. */
    @Tag(44)
    record Decide(Branch branch, boolean commit) implements OperatorRequest<Done> {}

    /** Lists the branches that their transaction managers have yet to finish. */
    @Tag(45)
    record ListInDoubt() implements OperatorRequest<List<InDoubt>> {}

    /** Lists the open transactions that have done some work, oldest first. */
    @Tag(63)
    record ListTransactions() implements OperatorRequest<List<OpenWorkView>> {}

    /** Rolls back the transaction that {@link OpenWorkView#number} names, with all that share its locks. */
    @Tag(64)
    record EndTransaction(long number) implements OperatorRequest<Done> {}

    /** One connection's reading of one queue. A null login has full rights. */
    record Reading(
            String database,
            String queue,
            @Nullable String login,
            String host,
            long sinceMillis,
            long lastMillis,
            boolean waiting) {}

    /** Lists who waits for messages, or has asked for some lately. */
    record ListConsumers() implements OperatorRequest<List<Reading>> {}

    /** How a message stands. */
    enum Standing {
        READY,
        DELAYED,
        /** A transaction has received it. */
        IN_USE,
        FAILING,
        PARKED,
        /** It waits behind one that is failing or parked. */
        BLOCKED,
        /** Its queue is. */
        PAUSED,
        DISABLED,
        OUTBOUND,
        EARLY,
        RETAINED,
        SENT
    }

    /**
     * A message that was looked for. Unset times are 0.
     *
     * @param destination where a dead letter was going, in words
     */
    record Found(
            Delivery delivery,
            Standing standing,
            int lengthBytes,
            long dueAtMillis,
            long expiresAtMillis,
            @Nullable String destination) {}

    /**
     * Lists messages in their order of arrival, from those that are there now.
     *
     * @param dialog a handle or a conversation id
     * @param goingTo only the dead letters that were going there
     * @param destination only the dead letters or outbound messages for a queue or service of this name
     * @param after with {@code through}, the range of their numbers
     */
    record Find(
            String database,
            Place from,
            @Nullable String key,
            @Nullable UUID dialog,
            @Nullable Place goingTo,
            @Nullable String destination,
            long after,
            long through)
            implements OperatorRequest<Listing.Page<Found>> {}

    /** What is done with a message. */
    enum Action {
        PURGE,
        MOVE,
        REPLAY
    }

    /**
     * A message to act on.
     *
     * @param to where it goes; null for a purge, and for a dead letter that knows
     * @param terms of the dialog that its sender wanted, if known
     */
    record Step(
            UUID subqueue,
            long order,
            @Nullable String key,
            String type,
            @Nullable Place to,
            @Nullable DialogSpec terms) {
        /** What the steps whose order matters have in common. */
        public Object lane() {
            return key == null ? subqueue : key;
        }
    }

    /**
     * What came of some steps. Those that are in no count found their message gone.
     *
     * @param busy the steps whose messages a transaction holds, or that must stay behind such a one
     * @param left why each of the others stays
     * @param stop why no more can be done just now
     */
    record Shifted(
            long done,
            List<Step> busy,
            List<String> left,
            @Nullable String stop) {}

    /**
     * Takes the steps in one atomic turn. With none, it only checks that the caller may.
     *
     * @param through the number of the newest message that may be touched
     */
    record Shift(
            String database,
            Action action,
            Place from,
            @Nullable Place to,
            long through,
            List<Step> steps) implements OperatorRequest<Shifted> {}

    /** Checks that the caller may send this type there, and answers with how. A null type stands for any. */
    @Tag(66)
    record Aim(
            String database,
            Place to,
            @Nullable String type,
            @Nullable DialogSpec terms) implements OperatorRequest<Target> {}

    /** How many lines of a file have been imported, and when the last were. */
    record ImportPoint(long lines, long atMillis) {}

    /** Asks how far the file with this digest has come. */
    @Tag(67)
    record GetImport(String database, Place to, UUID digest) implements OperatorRequest<ImportPoint> {}

    /** Notes, if the transaction commits, that an import has come from one line to another. A deed is recorded as by {@link Audit}. */
    @Tag(68)
    record MarkImport(
            long transaction,
            String database,
            Place to,
            UUID digest,
            long from,
            long through,
            @Nullable String deed) implements OperatorRequest<Done> {}

    /** Stops or resumes the deliveries from a queue or subscription. */
    record Pause(String database, Place place, boolean paused) implements OperatorRequest<Done> {}

    /** Mends the groups of a queue or subscription that have failed longest, unless they are being delivered. Answers with how many. */
    record MendAll(String database, Place place, Remedy remedy, long limit) implements OperatorRequest<Long> {}

    /** Records what the caller does, in words that follow its name. */
    record Audit(String database, String deed) implements OperatorRequest<Done> {}
}
