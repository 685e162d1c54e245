package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Execution;
import io.parley.protocol.Port;
import java.io.FileDescriptor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley script}. */
@Command(
        name = "script",
        description =
                "Prints a database's definitions as a script that recreates them. That of master has the logins and the endpoint.",
        sortOptions = false,
        sortSynopsis = false)
final class ScriptCommand implements Runnable {
    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(
            names = {"-d", "--database"},
            paramLabel = "DATABASE",
            description = "The database; parley by default.")
    private @Nullable String database;

    @Override
    public void run() {
        Printer printer = new Printer(
                Printer.Format.TABLE, Main.writerOf(FileDescriptor.out), Main.writerOf(FileDescriptor.err), false);
        try (Port port = target.open(false)) {
            port.execute(Execution.alone(
                            requireNonNullElse(database, target.database), "script", "EXEC sp_script_definitions"))
                    .forEach(printer);
        }
        printer.requireWritten();
    }
}
