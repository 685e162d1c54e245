package io.parley.store;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Durable file operations. None uses a {@code FileChannel}, which an interrupt would close. */
final class Disk {
    /** What a file is to hold. */
    interface Content {
        void writeTo(DataOutputStream out) throws IOException;
    }

    private Disk() {}

    /** Writes and syncs a file, or leaves none. The caller syncs the directory. */
    static void write(Path file, Content content) throws IOException {
        try (FileOutputStream raw = new FileOutputStream(file.toFile())) {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(raw, 1 << 16));
            content.writeTo(out);
            out.flush();
            raw.getFD().sync();
        } catch (IOException | RuntimeException e) {
            try {
                Files.deleteIfExists(file);
            } catch (IOException second) {
                e.addSuppressed(second);
            }
            throw e;
        }
    }

    /** After a crash the file holds all of the old content or all of the new. */
    static void replace(Path file, Content content) throws IOException {
        Path draft = draftOf(file);
        write(draft, content);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        syncDirectory(file.resolveSibling("."));
    }

    static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".tmp");
    }

    static void createDirectory(Path dir) throws IOException {
        Path parent = dir.getParent();
        if (parent != null && !Files.isDirectory(dir)) {
            createDirectory(parent);
            Files.createDirectories(dir);
            syncDirectory(parent);
        }
    }

    static void syncDirectory(Path dir) throws IOException {
        if (File.separatorChar == '\\') {
            return; // Java cannot open a directory on Windows.
        }
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(dir, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** The files whose names match, by the number in the pattern's first group. */
    static NavigableMap<Long, Path> numbered(Path dir, Pattern name) throws IOException {
        NavigableMap<Long, Path> found = new TreeMap<>();
        try (Stream<Path> files = Files.list(dir)) {
            files.forEach(file -> {
                Matcher matcher = name.matcher(file.getFileName().toString());
                if (matcher.matches()) {
                    found.put(Long.parseLong(matcher.group(1)), file);
                }
            });
        }
        return found;
    }
}
