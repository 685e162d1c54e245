package io.parley.store;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.activemq.artemis.api.core.ActiveMQBuffer;
import org.apache.activemq.artemis.core.journal.EncodingSupport;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.jspecify.annotations.Nullable;

/**
 * One journal record: a batch, or a part of a big one.
 *
 * <pre>
 * CRC32C: int | kind: byte | epoch: long | position: long | previous epoch: long
 * | offset in the file: int | offset in the batch: int | length of the batch: int | payload
 * </pre>
 *
 * The checksum covers the store's random id, then all that follows it here. Recovery searches damaged bytes for
 * records, and the id keeps a message body from passing as one.
 */
record LogPart(
        byte kind,
        Log.Point point,
        long previousEpoch,
        int fileOffset,
        int batchOffset,
        int batchBytes,
        ByteBuffer payload) {
    /** Opens an epoch, and has no payload. */
    static final byte START = 1;

    static final byte BATCH = 2;

    private static final int HEADER_BYTES = 41;
    private static final int OFFSET_AT = 29;
    /** The journal's framing, but for the size with which it ends a record. */
    private static final int JOURNAL_HEAD_BYTES = JournalImpl.SIZE_ADD_RECORD + 1 - Integer.BYTES;
    /** The header and the journal's own framing. */
    static final int OVERHEAD_BYTES = HEADER_BYTES + JournalImpl.SIZE_ADD_RECORD + 1;

    /** Returns null unless an intact record begins at this offset of a file. */
    static @Nullable LogPart decode(long storeId, long fileNumber, ByteBuffer file, int offset) {
        int start = offset + JOURNAL_HEAD_BYTES;
        if (file.getInt(start + OFFSET_AT) != offset) {
            return null;
        }
        int length = file.getInt(start - Integer.BYTES - 1);
        if (length < HEADER_BYTES || length > file.limit() - start - Integer.BYTES) {
            return null;
        }
        // The journal appends after the last record whose framing it accepts.
        if (file.get(offset) != JournalImpl.ADD_RECORD
                || file.getInt(offset + 1) != (int) fileNumber
                || file.getInt(start + length) != JOURNAL_HEAD_BYTES + length + Integer.BYTES) {
            return null;
        }
        ByteBuffer in = file.slice(start, length);
        if (in.getInt() != checksum(storeId, in.slice(), ByteBuffer.allocate(0))) {
            return null;
        }
        return new LogPart(
                in.get(),
                new Log.Point(in.getLong(), in.getLong()),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.slice());
    }

    /** As the journal's record, which copies the payload only once. */
    EncodingSupport encode(long storeId) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        header.putInt(0)
                .put(kind)
                .putLong(point.epoch())
                .putLong(point.position())
                .putLong(previousEpoch);
        header.putInt(fileOffset).putInt(batchOffset).putInt(batchBytes);
        header.putInt(
                0, checksum(storeId, header.slice(Integer.BYTES, HEADER_BYTES - Integer.BYTES), payload.duplicate()));
        return new EncodingSupport() {
            @Override
            public int getEncodeSize() {
                return HEADER_BYTES + payload.remaining();
            }

            @Override
            public void encode(ActiveMQBuffer out) {
                out.writeBytes(header.array());
                out.writeBytes(payload.duplicate());
            }

            @Override
            public void decode(ActiveMQBuffer in) {
                throw new UnsupportedOperationException("Records are read by LogPart.decode.");
            }
        };
    }

    boolean endsBatch() {
        return batchOffset + payload.remaining() == batchBytes;
    }

    int fileEnd() {
        return fileOffset + OVERHEAD_BYTES + payload.remaining();
    }

    private static int checksum(long storeId, ByteBuffer first, ByteBuffer rest) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, storeId));
        crc.update(first);
        crc.update(rest);
        return (int) crc.getValue();
    }
}
