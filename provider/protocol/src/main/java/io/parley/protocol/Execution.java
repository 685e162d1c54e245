package io.parley.protocol;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A script, for a session. A session keeps its current database, open transaction and cursors between scripts.
 *
 * @param first whether it opens the session, in {@code database} and inside {@code transaction}, if there is one
 * @param last whether it closes it
 * @param lender a transaction whose group locks its own transactions may share
 * @param parts the text, which may come from several files
 * @param stopsAtError whether the first error that nothing catches ends it
 * @param confirms whether its caller knows {@link Output.Confirm}
 */
public record Execution(
        UUID session,
        boolean first,
        boolean last,
        long transaction,
        long lender,
        String database,
        List<Part> parts,
        boolean stopsAtError,
        boolean skipsUnsupported,
        boolean confirms) {

    private static final AtomicLong LAST_SESSION = new AtomicLong();

    /** Some lines of a file. */
    public record Part(String origin, int firstLine, String text) {}

    /** A script with a session to itself. */
    public static Execution alone(String database, String origin, String text) {
        return new Execution(
                new UUID(0, LAST_SESSION.incrementAndGet()),
                true,
                true,
                Request.NO_TRANSACTION,
                Request.NO_TRANSACTION,
                database,
                List.of(new Part(origin, 1, text)),
                true,
                false,
                true);
    }

    /** The same, but an error ends only what it would end in SQL Server. */
    public Execution goingOn() {
        return new Execution(
                session, first, last, transaction, lender, database, parts, false, skipsUnsupported, confirms);
    }

    public Execution within(long outer, long lending) {
        return new Execution(
                session, first, last, outer, lending, database, parts, stopsAtError, skipsUnsupported, confirms);
    }
}
