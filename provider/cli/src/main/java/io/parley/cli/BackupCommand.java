package io.parley.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley backup}. */
@Command(name = "backup", description = "Copies a data directory while its broker runs, or not, and checks the copy.")
final class BackupCommand implements Runnable {
    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The data directory.")
    private Path data = Path.of("");

    @Option(names = "--to", required = true, paramLabel = "DIR", description = "The backup: a new or empty directory.")
    private Path backup = Path.of("");

    @Override
    public void run() {
        System.out.println(
                "Backed up " + ProgressMeter.backups().backUp(data, backup) + " messages to " + backup + ".");
    }
}
