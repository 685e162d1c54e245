package io.parley.broker.scripts;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A session on a port, with its output as lines: a row's values between bars, a PRINT, or ! and an error's number. */
final class Scripted {
    final List<Output.Failure> failures = new CopyOnWriteArrayList<>();
    final UUID id = UUID.randomUUID();
    boolean skipsUnsupported;
    private final Port port;
    private boolean open;

    Scripted(Port port) {
        this.port = port;
    }

    /** Leaves the session open. */
    List<String> run(String text) {
        return execute(text, false);
    }

    List<String> runLast(String text) {
        return execute(text, true);
    }

    private List<String> execute(String text, boolean last) {
        List<String> lines = new ArrayList<>();
        port.execute(
                new Execution(
                        id,
                        !open,
                        last,
                        Request.NO_TRANSACTION,
                        Request.NO_TRANSACTION,
                        "parley",
                        List.of(new Execution.Part("test.sql", 1, text)),
                        false,
                        skipsUnsupported,
                        false),
                output -> {
                    if (output instanceof Output.Values row) {
                        lines.add(row.cells().stream().map(Scripted::show).collect(Collectors.joining("|")));
                    } else if (output instanceof Output.Notice notice) {
                        lines.add(notice.text());
                    } else if (output instanceof Output.Failure failure) {
                        failures.add(failure);
                        lines.add("!" + failure.number());
                    }
                });
        open = !last;
        return lines;
    }

    private static String show(Output.Cell cell) {
        return cell.bytes() == null
                ? Objects.toString(cell.text(), "NULL")
                : "0x" + HexFormat.of().withUpperCase().formatHex(cell.bytes());
    }
}
