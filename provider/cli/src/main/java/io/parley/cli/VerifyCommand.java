package io.parley.cli;

import io.parley.broker.Backups;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley verify}. */
@Command(
        name = "verify",
        description =
                "Reads all of a stopped data directory or a backup, and lists damage and what it costs. The exit status is 1 if there is any.")
final class VerifyCommand implements Callable<Integer> {
    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The directory. It is not changed.")
    private Path data = Path.of("");

    @Option(
            names = "--salvage",
            paramLabel = "DIR",
            description = "Write what is sound to this new directory, with its brokers disabled.")
    private @Nullable Path salvage;

    @Override
    public Integer call() {
        Backups backups = ProgressMeter.backups();
        long messages = backups.verify(data, salvage);
        if (salvage != null) {
            System.out.println("Salvaged " + messages + " messages to " + salvage + ".");
            System.out.println(
                    backups.foundDamage()
                            ? "Its dialogs stand still. Since history may be lost, run for each database: ALTER DATABASE name SET ERROR_BROKER_CONVERSATIONS"
                            : RestoreCommand.CHOICES);
        } else {
            System.out.println(
                    backups.foundDamage()
                            ? data + " is damaged. Restore a backup, or add --salvage DIR to save " + messages
                                    + " messages."
                            : data + " is sound, and holds " + messages + " messages.");
        }
        return backups.foundDamage() ? 1 : 0;
    }
}
