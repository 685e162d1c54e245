package io.parley.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.core.io.SequentialFile;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFile;
import org.apache.activemq.artemis.core.io.nio.NIOSequentialFileFactory;
import org.jspecify.annotations.Nullable;

/**
 * The journal's unbuffered NIO files, made safe against interrupts and short writes.
 *
 * <p>The stock file ignores a sync that an interrupt cut short, and does not check how much of a direct buffer was
 * written. Heap buffers go through {@code RandomAccessFile}, which has neither fault and needs no {@code Unsafe}.
 */
final class JournalFiles extends NIOSequentialFileFactory {
    private final Disk disk;
    private final Set<SyncedFile> open = ConcurrentHashMap.newKeySet();
    private volatile boolean failed;

    JournalFiles(Disk disk, Path dir) {
        super(dir.toFile(), false, disk.logFileBytes(), 0, 1, false);
        this.disk = disk;
    }

    @Override
    public void onIOError(Throwable cause, String message, @Nullable String file) {
        failed = true;
        super.onIOError(cause, message, file);
    }

    /** Closes every file, since the journal forgets one that fails while it is being made. */
    void closeAll() throws IOException {
        for (SyncedFile file : open) {
            try {
                file.release(false);
            } catch (InterruptedException | ActiveMQException e) {
                throw new IOException(e);
            }
        }
    }

    @Override
    public SequentialFile createSequentialFile(String name) {
        return new SyncedFile(this, name);
    }

    @Override
    public ByteBuffer newBuffer(int size, boolean zeroed) {
        return ByteBuffer.allocate(size);
    }

    @Override
    public ByteBuffer allocateDirectBuffer(int size) {
        return ByteBuffer.allocate(size);
    }

    @Override
    public void releaseBuffer(ByteBuffer buffer) {
        // Heap buffers are not pooled.
    }

    /** Syncs through an asynchronous channel, whose {@code force} runs on the caller and ignores interrupts. */
    private static final class SyncedFile extends NIOSequentialFile {
        private final JournalFiles files;
        private volatile @Nullable AsynchronousFileChannel syncChannel;

        SyncedFile(JournalFiles factory, String name) {
            super(factory, factory.getDirectory(), name, 1);
            files = factory;
        }

        @Override
        public void fill(int size) throws IOException {
            // Without this sync, a power cut could keep this file and lose the one before it.
            files.disk.syncDirectory(directory.toPath());
            Disk.keepPrivate(getFile().toPath());
            files.disk.writing(getFile().toPath(), 0, size);
            super.fill(size);
        }

        @Override
        public void open(int maxIo, boolean useExecutor) throws IOException {
            files.open.add(this);
            super.open(maxIo, useExecutor);
            syncChannel = AsynchronousFileChannel.open(getFile().toPath(), StandardOpenOption.WRITE);
        }

        @Override
        public void sync() throws IOException {
            AsynchronousFileChannel open = syncChannel;
            if (open == null) {
                throw new IOException(getFile() + " was closed before it was synced");
            }
            files.disk.sync(getFile().toPath(), () -> open.force(false));
        }

        @Override
        public synchronized void close(boolean waitSync, boolean block)
                throws IOException, InterruptedException, ActiveMQException {
            try {
                if (waitSync && syncChannel != null) {
                    sync();
                }
            } finally {
                release(block);
            }
            // The journal would now rename a new file into the log, though its header is not durable.
            if (files.failed && getFileName().endsWith(".tmp")) {
                throw new IOException(getFile() + " could not be written");
            }
        }

        private synchronized void release(boolean block) throws IOException, InterruptedException, ActiveMQException {
            files.open.remove(this);
            AsynchronousFileChannel channel = syncChannel;
            syncChannel = null;
            try (channel) {
                super.close(false, block);
            }
        }
    }
}
