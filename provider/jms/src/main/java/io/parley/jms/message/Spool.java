package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.Limits;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bytes that are only appended to. All but the last few mebibytes are in a temporary file, so any number will fit. */
public final class Spool extends OutputStream {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final int MEMORY_BYTES = 4 << 20;
    private static final int WINDOW_BYTES = 64 << 10;

    private byte[] tail;
    private int tailBytes;
    private long filedBytes;
    private @Nullable RandomAccessFile file;
    private Cleaner.@Nullable Cleanable removal;

    /** Starts its thread only if some body is ever large. */
    private static final class Cleaning {
        static final Cleaner CLEANER = Cleaner.create();
    }

    /** Takes over the array. */
    public Spool(byte[] start) {
        tail = start;
        tailBytes = start.length;
    }

    public long length() {
        return filedBytes + tailBytes;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if ((long) tailBytes + length > MEMORY_BYTES) {
            RandomAccessFile to = file == null ? open() : file;
            to.seek(filedBytes);
            to.write(tail, 0, tailBytes);
            to.write(bytes, offset, length);
            filedBytes += (long) tailBytes + length;
            tailBytes = 0;
            return;
        }
        if (tailBytes + length > tail.length) {
            tail = Arrays.copyOf(tail, Math.max(tailBytes + length, 2 * tail.length));
        }
        System.arraycopy(bytes, offset, tail, tailBytes, length);
        tailBytes += length;
    }

    /** Gives up the file now, rather than when this object is collected. */
    @Override
    public void close() {
        if (removal != null) {
            removal.clean();
        }
    }

    /** The bytes, if they fit a piece. Change none. */
    byte @Nullable [] ifSmall() {
        return length() > Limits.PIECE_BYTES ? null : tailBytes == tail.length ? tail : Arrays.copyOf(tail, tailBytes);
    }

    Input input() {
        return new Input();
    }

    private RandomAccessFile open() throws IOException {
        File path = Files.createTempFile("parley-", ".body").toFile();
        RandomAccessFile opened = new RandomAccessFile(path, "rw");
        // Where an open file can be deleted, not even a crash leaves it behind.
        boolean unlinked = path.delete();
        removal = Cleaning.CLEANER.register(this, () -> remove(opened, unlinked ? null : path));
        file = opened;
        return opened;
    }

    private static void remove(RandomAccessFile opened, @Nullable File path) {
        try {
            opened.close();
            if (path != null) {
                Files.delete(path.toPath());
            }
        } catch (IOException e) {
            LOG.warn("The temporary file of a large message cannot be removed.", e);
        }
    }

    /** Reads from the start; {@link #position} may be set back. */
    final class Input extends InputStream {
        long position;

        private byte[] window = new byte[0];
        private long windowStart;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, into.length);
            if (position >= length()) {
                return -1;
            }
            int done = 0;
            while (done < length && position < length()) {
                boolean filed = position < filedBytes;
                if (filed && (position < windowStart || position >= windowStart + window.length)) {
                    windowStart = position;
                    window = new byte[(int) Math.min(WINDOW_BYTES, filedBytes - position)];
                    requireNonNull(file).seek(position);
                    file.readFully(window);
                }
                int from = (int) (position - (filed ? windowStart : filedBytes));
                int count = Math.min(length - done, (filed ? window.length : tailBytes) - from);
                System.arraycopy(filed ? window : tail, from, into, offset + done, count);
                done += count;
                position += count;
            }
            return done;
        }
    }
}
