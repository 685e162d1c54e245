package io.parley.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley restore}. */
@Command(
        name = "restore",
        description = "Makes a data directory from a backup, with its brokers disabled.",
        sortOptions = false,
        sortSynopsis = false)
final class RestoreCommand implements Runnable {
    static final String CHOICES = """
   Its dialogs stand still until you run, for each database, ALTER DATABASE name SET
     ENABLE_BROKER               if the original has done nothing since, and will not run again
     ERROR_BROKER_CONVERSATIONS  if it replaces an original that went on: its dialogs fail, and both sides are told
     NEW_BROKER                  if it runs beside the original: its dialogs are removed""";

    @Option(
            names = "--from",
            required = true,
            paramLabel = "DIR",
            description = "What parley backup made. It is not changed.")
    private Path backup = Path.of("");

    @Option(
            names = "--data",
            required = true,
            paramLabel = "DIR",
            description = "The data directory, which must be new or empty.")
    private Path data = Path.of("");

    @Override
    public void run() {
        System.out.println("Restored " + ProgressMeter.backups().restore(backup, data) + " messages to " + data + ".");
        System.out.println(CHOICES);
    }
}
