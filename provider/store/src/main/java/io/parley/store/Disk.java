package io.parley.store;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Every way in which the store changes files. Simulations override the protected methods to make them fail. None uses a
 * {@code FileChannel}, which an interrupt would close.
 */
public class Disk {
    public static final Disk REAL = new Disk();

    /** What a file is to hold. */
    public interface Content {
        void writeTo(DataOutputStream out) throws IOException;
    }

    /** A call to the operating system. */
    protected interface Call {
        void run() throws IOException;
    }

    protected Disk() {}

    protected int logFileBytes() {
        return 8 << 20;
    }

    protected long usableBytes(Path dir) {
        return dir.toFile().getUsableSpace();
    }

    /** Comes before bytes are written. */
    protected void writing(Path file, long offset, long length) throws IOException {}

    /** Makes a file's bytes durable, or a directory's names. */
    protected void sync(Path path, Call sync) throws IOException {
        sync.run();
    }

    protected void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    protected void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    protected void start(Thread helper) {
        helper.start();
    }

    /** Writes and syncs a file, or leaves none. The caller syncs the directory. */
    public final void write(Path file, Content content) throws IOException {
        try (FileOutputStream raw = new FileOutputStream(file.toFile())) {
            keepPrivate(file);
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(
                    new FilterOutputStream(raw) {
                        private long offset;

                        @Override
                        public void write(byte[] bytes, int from, int length) throws IOException {
                            writing(file, offset, length);
                            raw.write(bytes, from, length);
                            offset += length;
                        }
                    },
                    1 << 16));
            content.writeTo(out);
            out.flush();
            sync(file, raw.getFD()::sync);
        } catch (IOException | RuntimeException e) {
            try {
                delete(file);
            } catch (IOException second) {
                e.addSuppressed(second);
            }
            throw e;
        }
    }

    /** After a crash the file holds all of the old content or all of the new. */
    public final void replace(Path file, Content content) throws IOException {
        Path draft = draftOf(file);
        write(draft, content);
        rename(draft, file);
        syncDirectory(file.toAbsolutePath().resolveSibling("."));
    }

    /** One that is new, or still empty, becomes its owner's alone. */
    public final void createDirectory(Path dir) throws IOException {
        if (create(dir.toAbsolutePath()) || isEmpty(dir)) {
            try {
                keepPrivate(dir);
            } catch (FileSystemException e) {
                LoggerFactory.getLogger(Disk.class)
                        .warn("{} belongs to another user, so only the files in it are private.", dir);
            }
        }
    }

    private boolean create(Path dir) throws IOException {
        Path parent = dir.getParent();
        if (parent == null || Files.isDirectory(dir)) {
            return false;
        }
        create(parent);
        Files.createDirectories(dir);
        syncDirectory(parent);
        return true;
    }

    public final void syncDirectory(Path dir) throws IOException {
        // Java cannot open a directory on Windows.
        if (File.separatorChar != '\\') {
            sync(dir, () -> {
                try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(dir, StandardOpenOption.READ)) {
                    channel.force(true);
                }
            });
        }
    }

    static void keepPrivate(Path path) throws IOException {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.setPosixFilePermissions(
                    path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
        }
    }

    static boolean isEmpty(Path dir) throws IOException {
        try (Stream<Path> files = Files.list(dir)) {
            return files.findAny().isEmpty();
        }
    }

    static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".tmp");
    }

    /** The files whose names match, by the number in the pattern's first group. */
    static NavigableMap<Long, Path> numbered(Path dir, Pattern name) throws IOException {
        NavigableMap<Long, Path> found = new TreeMap<>();
        try (Stream<Path> files = Files.isDirectory(dir) ? Files.list(dir) : Stream.empty()) {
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
