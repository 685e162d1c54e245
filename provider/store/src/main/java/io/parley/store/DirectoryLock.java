package io.parley.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;

/**
 * Keeps a data directory to one broker.
 *
 * <p>POSIX drops a process's lock when it closes any descriptor of the file, so a second opener in this JVM must
 * never touch {@code lock}. It is stopped first at {@code lock.jvm}, by the JDK's own table of locks, which spans
 * class loaders.
 */
final class DirectoryLock implements Closeable {
    /** Past the pid, because Windows forbids reading a locked range. */
    private static final long LOCKED_BYTE = 1024;

    // The JDK's table holds locks weakly, so these references keep them alive.
    private final FileLock inJvm;
    private final FileLock amongProcesses;

    private DirectoryLock(FileLock inJvm, FileLock amongProcesses) {
        this.inJvm = inJvm;
        this.amongProcesses = amongProcesses;
    }

    static DirectoryLock take(Path dir) throws IOException {
        FileLock inJvm = lock(dir, "lock.jvm", true);
        try {
            return new DirectoryLock(inJvm, lock(dir, "lock", false));
        } catch (IOException | RuntimeException e) {
            inJvm.channel().close();
            throw e;
        }
    }

    private static FileLock lock(Path dir, String name, boolean shared) throws IOException {
        long pid = ProcessHandle.current().pid();
        RandomAccessFile file = new RandomAccessFile(dir.resolve(name).toFile(), "rw");
        try {
            Disk.keepPrivate(dir.resolve(name));
            FileLock lock = file.getChannel().tryLock(LOCKED_BYTE, 1, shared);
            if (lock == null) {
                byte[] text = new byte[20];
                String holder = new String(text, 0, Math.max(0, file.read(text)), US_ASCII).strip();
                throw StoreException.heldBy(dir, holder.isEmpty() ? "another process" : "process " + holder);
            }
            if (!shared) {
                file.write((pid + "\n").getBytes(US_ASCII));
                file.setLength(file.getFilePointer());
            }
            return lock;
        } catch (OverlappingFileLockException e) {
            file.close();
            throw StoreException.heldBy(dir, "another broker in this JVM, process " + pid);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            amongProcesses.channel().close();
        } finally {
            inJvm.channel().close();
        }
    }
}
