package io.parley.itests.benchmark;

import io.parley.testkit.FileTrees;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A directory for one run's data, removed afterwards. */
public record Scratch(Path path) implements AutoCloseable {
    public static Scratch create() throws IOException {
        return new Scratch(Files.createTempDirectory(
                Files.createDirectories(Path.of("target")).toAbsolutePath(), "benchmark"));
    }

    @Override
    public void close() {
        FileTrees.delete(path);
    }

    long megabytes() {
        return bytes(path.toFile()) / 1_000_000;
    }

    static double liveMegabytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
    }

    private static long bytes(File file) {
        return file.isDirectory()
                ? Stream.of(file.listFiles()).mapToLong(Scratch::bytes).sum()
                : file.length();
    }
}
