package io.parley.rar;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * What the adapter keeps beside the transaction manager's log: the server's id, which is made at its first start so
 * that copies of an image differ, and the commits that the manager would forget. Thread-safe.
 */
final class AdapterDirectory {
    final String id;

    private final Path commits;

    AdapterDirectory(Path directory) {
        commits = directory.resolve("commits");
        Path file = directory.resolve("server-id");
        try {
            Files.createDirectories(directory);
            if (!Files.exists(file) || Files.size(file) == 0) {
                append(file, UUID.randomUUID().toString().replace("-", "").substring(12));
            }
            id = Files.readString(file).strip().lines().findFirst().orElseThrow(() -> new IOException("it is blank"));
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    /** Returns once the global id is on disk. Only faults add any, so none is ever removed. */
    synchronized void keepCommit(String globalId) {
        try {
            if (!commits().contains(globalId)) {
                append(commits, globalId);
            }
        } catch (IOException e) {
            throw failure(commits, e);
        }
    }

    /** Read each time, since another deployment of the adapter may add to them. */
    Set<String> commits() {
        try {
            return Files.exists(commits) ? new HashSet<>(Files.readAllLines(commits)) : Set.of();
        } catch (IOException e) {
            throw failure(commits, e);
        }
    }

    /** Appends a line with a line break before it as well, so that a torn line never spoils the next. */
    private static void append(Path file, String line) throws IOException {
        Files.writeString(
                file,
                "\n" + line + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND,
                StandardOpenOption.SYNC);
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel directory = FileChannel.open(requireNonNull(file.getParent()))) {
                directory.force(true);
            }
        }
    }

    private static BrokerException failure(Path file, IOException cause) {
        return new BrokerException(
                Errors.STORAGE,
                file + " cannot be used: " + cause + ". Check the disk, and who may write there.",
                cause);
    }
}
