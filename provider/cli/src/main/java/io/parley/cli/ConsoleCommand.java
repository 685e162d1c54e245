package io.parley.cli;

import io.parley.console.EntryLink;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley console}. */
@Command(
        name = "console",
        description = "Prints a link that logs one browser in to a running broker's console, with full rights.")
final class ConsoleCommand implements Runnable {
    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The broker's data directory.")
    private Path data = Path.of("");

    @Override
    public void run() {
        System.out.println(EntryLink.read(data));
    }
}
