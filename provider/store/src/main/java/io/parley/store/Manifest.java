package io.parley.store;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * Names the store, and says how far its log is known to reach. Rewritten at each start and clean shutdown.
 *
 * <pre>header | reached: long | CRC32C of all before: int</pre>
 */
record Manifest(long storeId, long reached) {
    static final String FILE = "manifest";
    /** The first manifest, kept for its id, without which no log record can be checked. */
    static final String SPARE = "manifest.first";

    private static final int CHECKED_BYTES = Format.HEADER_BYTES + Long.BYTES;
    private static final int BYTES = CHECKED_BYTES + Integer.BYTES;

    static Manifest read(Path file) throws IOException {
        if (!Files.exists(file)) {
            throw StoreException.missing(file, "the id of the data beside it");
        }
        byte[] bytes;
        try (InputStream in = new FileInputStream(file.toFile())) {
            bytes = in.readNBytes(BYTES + 1);
        }
        long storeId = Format.MANIFEST.read(file, bytes);
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length != BYTES || in.getInt(CHECKED_BYTES) != checksum(bytes)) {
            throw StoreException.damaged(file, Format.HEADER_BYTES, "its checksum is wrong");
        }
        return new Manifest(storeId, in.getLong(Format.HEADER_BYTES));
    }

    void write(Disk disk, Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        bytes.put(Format.MANIFEST.header(storeId)).putLong(reached).putInt(checksum(bytes.array()));
        disk.replace(file, out -> out.write(bytes.array()));
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, CHECKED_BYTES);
        return (int) crc.getValue();
    }
}
