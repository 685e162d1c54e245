package io.parley.store;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * An immutable file of bodies, and its index: one slot per body, in order of id.
 *
 * <pre>header, then for each body: id: long | length: int | CRC32C of id and bytes: int | bytes</pre>
 *
 * Which slots are live is guarded by the {@link BodyIndex}.
 */
final class BodyFile {
    static final Pattern FILE_NAME = Pattern.compile("(\\d{1,18})\\.bodies");
    static final int ENTRY_HEADER_BYTES = 16;

    /** Below this, a copy costs less than a second read. */
    private static final int SMALL_BYTES = 8 << 10;

    private static final int INDEX_HEADER_BYTES = 2 * Long.BYTES;
    private static final int SLOT_BYTES = Long.BYTES + 2 * Integer.BYTES;
    /** The JDK copies each transfer through native memory of the same size. */
    private static final int TRANSFER_BYTES = 1 << 20;

    /** A body with the checksum it was first given, so that moving a damaged one cannot make it look sound. */
    record Entry(long id, byte[] bytes, int checksum) {
        static Entry of(long id, byte[] bytes) {
            CRC32C crc = new CRC32C();
            crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, id));
            crc.update(bytes);
            return new Entry(id, bytes, (int) crc.getValue());
        }

        boolean intact() {
            return of(id, bytes).checksum == checksum;
        }
    }

    private final long number;
    private final Path path;
    private final long sizeBytes;
    private final long[] ids;
    private final int[] offsets;
    private final int[] lengths;
    private final BitSet live = new BitSet();
    private long liveBytes;
    private boolean unreadable;

    private BodyFile(Path dir, long number, long sizeBytes, int slots) {
        this.number = number;
        this.path = dir.resolve(number + ".bodies");
        this.sizeBytes = sizeBytes;
        this.ids = new long[slots];
        this.offsets = new int[slots];
        this.lengths = new int[slots];
    }

    /** Writes and syncs entries that are in order of id. No slot is live yet. */
    static BodyFile write(Disk disk, Path dir, long number, long storeId, List<Entry> entries) throws IOException {
        long size = Format.HEADER_BYTES
                + entries.stream()
                        .mapToLong(entry -> ENTRY_HEADER_BYTES + (long) entry.bytes.length)
                        .sum();
        BodyFile file = new BodyFile(dir, number, size, entries.size());
        ReservedSpace.requireRoom(disk, file.path, size);
        disk.write(file.path, out -> {
            out.write(Format.BODIES.header(storeId));
            for (int slot = 0; slot < entries.size(); slot++) {
                Entry entry = entries.get(slot);
                file.ids[slot] = entry.id;
                file.offsets[slot] = out.size();
                file.lengths[slot] = entry.bytes.length;
                out.writeLong(entry.id);
                out.writeInt(entry.bytes.length);
                out.writeInt(entry.checksum);
                for (long at = 0; at < entry.bytes.length; at += TRANSFER_BYTES) {
                    out.write(entry.bytes, (int) at, (int) Math.min(TRANSFER_BYTES, entry.bytes.length - at));
                }
            }
        });
        return file;
    }

    /** The snapshot's form: {@code number: long | size: long}, then {@code id: long | offset: int | length: int}. */
    byte[] encodeIndex(BitSet slots) {
        ByteBuffer out = ByteBuffer.allocate(INDEX_HEADER_BYTES + slots.cardinality() * SLOT_BYTES);
        out.putLong(number).putLong(sizeBytes);
        slots.stream()
                .forEach(slot -> out.putLong(ids[slot]).putInt(offsets[slot]).putInt(lengths[slot]));
        return out.array();
    }

    static BodyFile decode(Path dir, byte[] index) {
        ByteBuffer in = ByteBuffer.wrap(index);
        BodyFile file = new BodyFile(dir, in.getLong(), in.getLong(), in.remaining() / SLOT_BYTES);
        for (int slot = 0; slot < file.slots(); slot++) {
            file.ids[slot] = in.getLong();
            file.offsets[slot] = in.getInt();
            file.lengths[slot] = in.getInt();
        }
        return file;
    }

    /** Checks that the file is there and whole. */
    void check(long storeId, DamageHandler damage) throws IOException {
        if (!Files.exists(path)) {
            damage.found(StoreException.missing(path, slots() + " message bodies"));
            return;
        }
        try (InputStream stream = new FileInputStream(path.toFile())) {
            Format.BODIES.check(path, stream.readNBytes(Format.HEADER_BYTES), storeId, damage);
        }
        long size = Files.size(path);
        if (size != sizeBytes) {
            damage.found(StoreException.damaged(
                    path, Math.min(size, sizeBytes), "it has " + size + " bytes, not " + sizeBytes));
        }
    }

    /** Reads a file without its index, up to the first entry that is cut short. */
    static void scan(Path file, Survey.Intact intact) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file.toFile())))) {
            in.readNBytes(Format.HEADER_BYTES);
            while (in.available() >= ENTRY_HEADER_BYTES) {
                long id = in.readLong();
                int length = in.readInt();
                int checksum = in.readInt();
                Entry entry = new Entry(id, in.readNBytes(Math.max(0, length)), checksum);
                if (entry.intact()) {
                    intact.accept(id, entry.bytes);
                }
            }
        }
    }

    StoreException damagedAt(int slot) {
        return StoreException.damaged(path, offsets[slot], "the checksum of body " + ids[slot] + " is wrong");
    }

    /** Trusts the index for the id and length, so damage cannot cause a wild allocation. */
    Entry read(RandomAccessFile in, int slot) throws IOException {
        if (lengths[slot] < SMALL_BYTES) {
            byte[] whole = new byte[ENTRY_HEADER_BYTES + lengths[slot]];
            in.seek(offsets[slot]);
            in.readFully(whole);
            return new Entry(
                    ids[slot],
                    Arrays.copyOfRange(whole, ENTRY_HEADER_BYTES, whole.length),
                    ByteBuffer.wrap(whole).getInt(ENTRY_HEADER_BYTES - Integer.BYTES));
        }
        byte[] header = new byte[ENTRY_HEADER_BYTES];
        byte[] bytes = new byte[lengths[slot]];
        in.seek(offsets[slot]);
        in.readFully(header);
        for (long at = 0; at < bytes.length; at += TRANSFER_BYTES) {
            in.readFully(bytes, (int) at, (int) Math.min(TRANSFER_BYTES, bytes.length - at));
        }
        return new Entry(ids[slot], bytes, ByteBuffer.wrap(header).getInt(ENTRY_HEADER_BYTES - Integer.BYTES));
    }

    long number() {
        return number;
    }

    Path path() {
        return path;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    int slots() {
        return ids.length;
    }

    long id(int slot) {
        return ids[slot];
    }

    int slotOf(long id) {
        return Arrays.binarySearch(ids, id);
    }

    boolean holds(long id) {
        int slot = slotOf(id);
        return slot >= 0 && live.get(slot);
    }

    void setLive(int slot, boolean isLive) {
        live.set(slot, isLive);
        liveBytes += (isLive ? 1 : -1) * (ENTRY_HEADER_BYTES + (long) lengths[slot]);
    }

    BitSet copyLive() {
        return (BitSet) live.clone();
    }

    long liveBytes() {
        return liveBytes;
    }

    void markUnreadable() {
        unreadable = true;
    }

    boolean unreadable() {
        return unreadable;
    }

    /** The dead bytes, if they are most of the file and a checkpoint could return them; otherwise zero. */
    long reclaimableBytes() {
        boolean mostlyDead = 2 * liveBytes < sizeBytes - Format.HEADER_BYTES;
        return mostlyDead && (liveBytes == 0 || !unreadable) ? sizeBytes - liveBytes : 0;
    }
}
