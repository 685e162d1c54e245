package io.parley.store;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * The snapshot file: the log point it covers, the body index, then the caller's state.
 *
 * <pre>header, then frames: kind: byte | length: int | CRC32C: int | bytes | CRC32C: int</pre>
 *
 * The first checksum covers the store's id, the frame's offset, kind and length, so a reader can find the next frame
 * after damage. The second goes on over the bytes.
 */
final class SnapshotFile {
    static final String FILE = "snapshot";

    private static final byte POINT = 1;
    private static final byte BODY_FILE = 2;
    private static final byte STATE = 3;
    private static final byte END = 4;
    private static final int HEAD_BYTES = 9;

    /** Takes the index of one body file. */
    interface Indexes {
        void accept(byte[] index) throws IOException;
    }

    private final Path file;
    private final long storeId;
    private long offset = Format.HEADER_BYTES;

    SnapshotFile(Path file, long storeId) {
        this.file = file;
        this.storeId = storeId;
    }

    void write(Disk disk, Log.Point point, Map<BodyFile, BitSet> bodies, Iterator<byte[]> state) throws IOException {
        disk.replace(file, out -> {
            out.write(Format.SNAPSHOT.header(storeId));
            writeFrame(
                    out,
                    POINT,
                    ByteBuffer.allocate(2 * Long.BYTES)
                            .putLong(point.epoch())
                            .putLong(point.position())
                            .array());
            for (Map.Entry<BodyFile, BitSet> each : bodies.entrySet()) {
                writeFrame(out, BODY_FILE, each.getKey().encodeIndex(each.getValue()));
            }
            while (state.hasNext()) {
                ReservedSpace.requireRoom(disk, file, 0);
                writeFrame(out, STATE, state.next());
            }
            // The point again, since nothing in the log can be placed without it.
            writeFrame(
                    out,
                    END,
                    ByteBuffer.allocate(2 * Long.BYTES)
                            .putLong(point.epoch())
                            .putLong(point.position())
                            .array());
        });
    }

    /** Feeds the body index and the state, and returns the point that the snapshot covers. */
    Log.Point read(Indexes indexes, Consumer<byte[]> state, DamageHandler damage) throws IOException {
        Log.Point point = Log.Point.ORIGIN;
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), 1 << 16))) {
            Format.SNAPSHOT.check(file, in.readNBytes(Format.HEADER_BYTES), storeId, damage);
            for (byte kind = 0; kind != END; ) {
                ByteBuffer head = readHead(in, damage);
                byte[] bytes = in.readNBytes(head.getInt(1));
                CRC32C crc = checksum(head.get(0), bytes.length);
                crc.update(bytes);
                kind = head.get(0);
                if (in.readInt() != (int) crc.getValue()) {
                    damage.found(StoreException.damaged(
                            file, offset, "the checksum of a frame of " + bytes.length + " bytes is wrong"));
                } else if (kind == BODY_FILE) {
                    indexes.accept(bytes);
                } else if (kind == STATE) {
                    state.accept(bytes);
                } else {
                    point = new Log.Point(
                            ByteBuffer.wrap(bytes).getLong(),
                            ByteBuffer.wrap(bytes).getLong(Long.BYTES));
                }
                offset += HEAD_BYTES + bytes.length + Integer.BYTES;
            }
        } catch (EOFException e) {
            damage.found(StoreException.damaged(file, Files.size(file), "it ends early"));
        } catch (StoreException e) {
            throw e;
        } catch (IOException e) {
            damage.found(StoreException.failed("read past offset " + offset + " of", file, e));
        }
        return point;
    }

    private ByteBuffer readHead(DataInputStream in, DamageHandler damage) throws IOException {
        ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
        in.readFully(head.array());
        for (long start = offset;
                head.getInt(1) < 0
                        || head.getInt(5)
                                != (int) checksum(head.get(0), head.getInt(1)).getValue();
                offset++) {
            if (offset == start) {
                damage.found(StoreException.damaged(file, offset, "the checksum of a frame's head is wrong"));
            }
            System.arraycopy(head.array(), 1, head.array(), 0, HEAD_BYTES - 1);
            head.put(HEAD_BYTES - 1, in.readByte());
        }
        return head;
    }

    private void writeFrame(DataOutputStream out, byte kind, byte[] bytes) throws IOException {
        CRC32C crc = checksum(kind, bytes.length);
        out.writeByte(kind);
        out.writeInt(bytes.length);
        out.writeInt((int) crc.getValue());
        crc.update(bytes);
        out.write(bytes);
        out.writeInt((int) crc.getValue());
        offset += HEAD_BYTES + bytes.length + Integer.BYTES;
    }

    private CRC32C checksum(byte kind, int length) {
        CRC32C crc = new CRC32C();
        crc.update(ByteBuffer.allocate(21)
                .putLong(storeId)
                .putLong(offset)
                .put(kind)
                .putInt(length)
                .array());
        return crc;
    }
}
