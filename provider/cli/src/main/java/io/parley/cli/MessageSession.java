package io.parley.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.Quoting;
import io.parley.protocol.error.BrokerException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the statements of {@code parley messages}. Their progress goes to standard error, and a failure is thrown. */
final class MessageSession {
    private static final String ORIGIN = "messages";

    private final Port port;
    private final String database;
    private long rows;
    private Output.@Nullable Failure failure;

    MessageSession(Port port, BrokerTarget target, MessageChoice choice) {
        this.port = port;
        this.database = requireNonNullElse(choice.database, target.database);
    }

    /** A send to a mistyped service succeeds, so this says when a service is not here. */
    void remarkOn(Place to) {
        if (to.sort() == Place.Sort.SERVICE
                && numbers("SELECT COUNT(*) FROM sys.services WHERE name = " + Quoting.text(to.name()))
                                .get(0)
                        == 0) {
            System.err.println(Printer.visible(
                    "This database has no " + to
                            + ". Unless a route leads to it, its messages wait in the transmission queue.",
                    false));
        }
    }

    /** The one row of a statement that counts or acts. */
    List<Long> numbers(String statement) {
        List<Long> numbers = new ArrayList<>();
        run(
                statement,
                output -> {
                    if (output instanceof Output.Values row) {
                        row.cells().forEach(cell -> numbers.add(Long.valueOf(requireNonNull(cell.text()))));
                    }
                },
                () -> false);
        return numbers;
    }

    /** Returns how many rows it gave. It is cancelled once its output is lost. */
    long run(String statement, Consumer<Output> listener, BooleanSupplier lost) {
        Execution execution = Execution.alone(database, ORIGIN, statement);
        rows = 0;
        failure = null;
        port.execute(execution, output -> {
            if (output instanceof Output.Failure failed) {
                failure = failed;
            } else if (output instanceof Output.Notice notice) {
                System.err.println(Printer.visible(notice.text(), false));
            } else if (!lost.getAsBoolean()) {
                rows += output instanceof Output.Values ? 1 : 0;
                listener.accept(output);
                if (lost.getAsBoolean()) {
                    port.cancel(execution.session());
                }
            }
        });
        if (failure != null && !lost.getAsBoolean()) {
            throw new BrokerException(
                    failure.number(), failure.message().replaceFirst("^" + ORIGIN + ", line \\d+[^:]*: ", ""));
        }
        return rows;
    }
}
