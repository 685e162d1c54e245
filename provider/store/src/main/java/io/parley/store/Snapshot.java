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
 * <pre>header, then frames: kind: byte | length: int | bytes | CRC32C: int</pre>
 *
 * The checksum runs on from frame to frame, so each frame is checked before use, and so is their order.
 */
final class Snapshot {
    private static final byte POINT = 1;
    private static final byte BODY_FILE = 2;
    private static final byte STATE = 3;
    private static final byte END = 4;

    private Snapshot() {}

    static void write(Path file, long storeId, Log.Point point, Map<BodyFile, BitSet> bodies, Iterator<byte[]> state)
            throws IOException {
        Disk.replace(file, out -> {
            CRC32C crc = new CRC32C();
            out.write(Format.SNAPSHOT.header(storeId));
            ByteBuffer covered = ByteBuffer.allocate(2 * Long.BYTES);
            covered.putLong(point.epoch()).putLong(point.position());
            writeFrame(out, crc, POINT, covered.array());
            for (Map.Entry<BodyFile, BitSet> each : bodies.entrySet()) {
                writeFrame(out, crc, BODY_FILE, each.getKey().encodeIndex(each.getValue()));
            }
            while (state.hasNext()) {
                writeFrame(out, crc, STATE, state.next());
            }
            writeFrame(out, crc, END, new byte[0]);
        });
    }

    private static void writeFrame(DataOutputStream out, CRC32C crc, byte kind, byte[] bytes) throws IOException {
        crc.update(kind);
        crc.update(bytes);
        out.writeByte(kind);
        out.writeInt(bytes.length);
        out.write(bytes);
        out.writeInt((int) crc.getValue());
    }

    /** Loads the body index, feeds the state, and returns the point that the snapshot covers. */
    static Log.Point read(Path file, long storeId, Bodies bodies, Consumer<byte[]> state) throws IOException {
        long size = Files.size(file);
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile()), 1 << 16))) {
            Format.SNAPSHOT.check(file, in.readNBytes(Format.HEADER_BYTES), storeId);
            CRC32C crc = new CRC32C();
            Log.Point point = Log.Point.ORIGIN;
            while (true) {
                byte kind = in.readByte();
                int length = in.readInt();
                if (length < 0 || length > size) {
                    throw StoreException.damaged(file, "a frame claims " + length + " bytes");
                }
                byte[] bytes = new byte[length];
                in.readFully(bytes);
                crc.update(kind);
                crc.update(bytes);
                if (in.readInt() != (int) crc.getValue()) {
                    throw StoreException.damaged(file, "a checksum is wrong");
                }
                switch (kind) {
                    case POINT -> {
                        ByteBuffer covered = ByteBuffer.wrap(bytes);
                        point = new Log.Point(covered.getLong(), covered.getLong());
                    }
                    case BODY_FILE -> bodies.load(bytes);
                    case STATE -> state.accept(bytes);
                    case END -> {
                        return point;
                    }
                    default -> throw StoreException.damaged(file, "a frame has the unknown kind " + kind);
                }
            }
        } catch (EOFException e) {
            throw StoreException.damaged(file, "it ends early");
        }
    }
}
