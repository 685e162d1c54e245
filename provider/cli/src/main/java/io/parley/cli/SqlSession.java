package io.parley.cli;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.Sqlcmd;
import java.util.List;
import java.util.UUID;

/** The command line's session on a broker. */
final class SqlSession {
    private final Port port;
    private final Printer printer;
    private final boolean skipsUnsupported;
    private final UUID id = UUID.randomUUID();
    private boolean open;
    private boolean cancelled;

    String database;
    int transactions;
    int failures;

    SqlSession(Port port, String database, Printer printer, boolean skipsUnsupported) {
        this.port = port;
        this.database = database;
        this.printer = printer;
        this.skipsUnsupported = skipsUnsupported;
    }

    /** False if {@code :on error exit}, a fatal error or a cancel has stopped them. */
    boolean run(List<Sqlcmd.Batch> batches) {
        cancelled = false;
        for (Sqlcmd.Batch batch : batches) {
            for (int round = 0; round < batch.repeat(); round++) {
                int before = failures;
                send(batch.parts(), false);
                if (cancelled || (failures > before && batch.exitsOnError())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** From any thread. */
    void cancel() {
        port.cancel(id);
    }

    /** Rolls back what is open, and says so. */
    void end() {
        if (open) {
            send(List.of(), true);
        }
    }

    private void send(List<Execution.Part> parts, boolean last) {
        Execution execution = new Execution(
                id,
                !open,
                last,
                Request.NO_TRANSACTION,
                Request.NO_TRANSACTION,
                database,
                parts,
                false,
                skipsUnsupported,
                true);
        try {
            port.execute(execution, this::heard);
            open = !last;
        } catch (BrokerException e) {
            open &= e.number() != Errors.CONNECTION_LOST;
            transactions = open ? transactions : 0;
            throw e;
        }
    }

    private void heard(Output output) {
        if (output instanceof Output.Failure failure) {
            failures++;
            cancelled |= failure.severity() == Output.Failure.FATAL;
        } else if (output instanceof Output.Ended ended) {
            database = ended.database();
            transactions = ended.transactions();
        }
        printer.accept(output);
        if (printer.isBroken() && !cancelled) {
            cancelled = true;
            cancel();
        }
    }
}
