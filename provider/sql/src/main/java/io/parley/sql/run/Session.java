package io.parley.sql.run;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.Sqlcmd;
import io.parley.sql.Syntax;
import io.parley.sql.h2.Relational;
import io.parley.sql.value.Memory;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.view.Inspector;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What lasts from one batch to the next. One thread at a time runs it, and any may cancel it. */
public final class Session implements AutoCloseable {
    final long id;
    final Backend backend;
    final Memory memory;
    final Work work;
    final Map<String, Cursor> cursors = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    String database;
    boolean abortsOnError;
    boolean executes = true;
    long rowCount;
    int error;
    int fetchStatus;

    /** How many TRY blocks are open, and the error of the innermost CATCH. */
    int tries;

    @Nullable
    RaisedError caught;

    Execution execution;
    Consumer<Output> listener = output -> {};

    private @Nullable Relational relational;
    private boolean unconfirmed;

    public Session(long id, Backend backend, Memory memory, Execution first) {
        this.id = id;
        this.backend = backend;
        this.memory = memory;
        this.work = new Work(backend, first.transaction(), first.lender());
        this.database = first.database();
        this.execution = first;
    }

    /** Parses and checks a batch, and returns what is wrong with it. */
    public static List<BrokerException> check(List<Execution.Part> parts) {
        try {
            return new Checker(Set.of()).check(Syntax.parse(parts)).faults();
        } catch (BrokerException e) {
            return List.of(e);
        }
    }

    /** Its last output says where the session stands. */
    public void run(Execution next, Consumer<Output> output) {
        execution = next;
        listener = each -> {
            unconfirmed |= each instanceof Output.Values || each instanceof Output.Notice;
            output.accept(each);
        };
        work.confirm = () -> {
            if (unconfirmed && next.confirms()) {
                output.accept(new Output.Confirm());
            }
            unconfirmed = false;
        };
        try {
            Sqlcmd reader = new Sqlcmd(null, null);
            next.parts().forEach(reader::read);
            if (next.first()) {
                use(database);
            }
            for (Sqlcmd.Batch batch : reader.finish()) {
                for (int round = 0; round < batch.repeat(); round++) {
                    if (!runBatch(batch) && next.stopsAtError()) {
                        return;
                    }
                }
            }
            if (next.last() && work.hasOwn()) {
                fail(
                        Errors.ROLLED_BACK,
                        "The script ended inside a transaction, which was rolled back. End it with COMMIT.");
            }
        } catch (Work.Ended e) {
            if (abortsOnError) {
                work.abort(Request.Blame.INTERRUPTED);
            }
            output.accept(new Output.Failure(e.number, Output.Failure.FATAL, 1, String.valueOf(e.getMessage())));
        } catch (BrokerException e) {
            output.accept(new Output.Failure(e.number(), Output.Failure.FATAL, 1, e.getMessage()));
        } finally {
            if (next.last()) {
                close();
            }
            output.accept(new Output.Ended(database, work.count()));
        }
    }

    /** Ends the script that is running or about to. */
    public void cancel() {
        work.cancelled = true;
    }

    /** Call before a script can be cancelled. */
    public void resume() {
        work.cancelled = false;
    }

    @Override
    public void close() {
        if (work.hasOwn()) {
            work.abort(Request.Blame.INTERRUPTED);
        }
        cursors.values().forEach(Cursor::close);
        if (relational != null) {
            relational.close();
        }
    }

    void use(String name) {
        Entry entry = new Inspector(work, work.transaction(), name).find(Kind.DATABASE, name);
        if (entry == null) {
            work.call(new Request.Use(name));
        }
        database = entry == null ? name : entry.definition().name();
    }

    Inspector inspector() {
        return new Inspector(work, work.transaction(), database);
    }

    Relational relational() {
        if (relational == null) {
            relational = new Relational();
        }
        return relational;
    }

    private boolean runBatch(Sqlcmd.Batch batch) {
        work.pulse();
        tries = 0;
        caught = null;
        try (Variables frame = new Variables(this, null)) {
            return new Interpreter(frame).run(batch.parts());
        } catch (RaisedError raised) {
            listener.accept(raised.toOutput());
            return false;
        } finally {
            if (work.isDoomed()) {
                work.abort(Request.Blame.FAILED);
                fail(
                        SqlErrors.LEFT_UNCOMMITTABLE,
                        "The batch ended with an uncommittable transaction, which was rolled back. ROLLBACK in the CATCH block.");
            }
        }
    }

    private void fail(int number, String message) {
        listener.accept(new Output.Failure(number, RaisedError.SEVERITY, 1, message));
    }
}
