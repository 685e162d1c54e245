package io.parley.sql.run;

import io.parley.protocol.Output;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.Position;
import io.parley.sql.value.SqlErrors;
import java.util.Set;

/** An error on its way to a CATCH, or to the client. */
final class RaisedError extends RuntimeException {
    private static final long serialVersionUID = 1;
    static final int SEVERITY = 16;

    private static final Set<Integer> OF_NAMES = Set.of(
            Errors.OBJECT_NOT_FOUND,
            SqlErrors.UNKNOWN_COLUMN,
            SqlErrors.AMBIGUOUS_COLUMN,
            SqlErrors.NOT_A_CONDITION,
            SqlErrors.NOT_ONE_COLUMN,
            SqlErrors.COLUMN_COUNT,
            SqlErrors.UNEVEN_UNION,
            SqlErrors.NO_CONVERSION);
    private static final Set<Integer> ENDING_BATCH =
            Set.of(Errors.DATABASE_NOT_FOUND, Errors.NAME_TAKEN, SqlErrors.UNCOMMITTABLE, Errors.UNSUPPORTED);
    private static final Set<Integer> ENDING_TRANSACTION = Set.of(
            SqlErrors.BAD_NUMBER,
            SqlErrors.BAD_DATE,
            SqlErrors.BAD_GUID,
            SqlErrors.BAD_XML,
            SqlErrors.NESTING,
            Errors.DEADLOCK,
            Errors.ROLLED_BACK);

    final int number;
    final int severity;
    final int state;
    final Reach reach;
    final transient Position position;

    /** What an error ends, unless it is caught. */
    enum Reach {
        STATEMENT,
        /** The batch, or the text of an EXEC. As with SQL Server's errors of compiling, no TRY at that level catches it. */
        SCOPE,
        BATCH,
        TRANSACTION
    }

    RaisedError(int number, int severity, int state, String message, Reach reach, Position position) {
        super(message, null, false, false);
        this.number = number;
        this.severity = severity;
        this.state = state;
        this.reach = reach;
        this.position = position;
    }

    static RaisedError of(BrokerException error, Position position, boolean abortsAll) {
        int number = error.number();
        Reach reach = OF_NAMES.contains(number)
                ? Reach.SCOPE
                : abortsAll || ENDING_TRANSACTION.contains(number)
                        ? Reach.TRANSACTION
                        : ENDING_BATCH.contains(number) ? Reach.BATCH : Reach.STATEMENT;
        return new RaisedError(number, SEVERITY, 1, error.getMessage(), reach, position);
    }

    RaisedError reaching(Reach other) {
        return new RaisedError(number, severity, state, text(), other, position);
    }

    String text() {
        return String.valueOf(getMessage());
    }

    Output.Failure toOutput() {
        return new Output.Failure(
                number,
                severity,
                state,
                text().startsWith(position.origin() + ", line ") ? text() : position + ": " + text());
    }
}
