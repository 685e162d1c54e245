package io.parley.store;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The header that opens each of Parley's own files: magic, format version, and the id of the store. */
enum Format {
    MANIFEST(0x50524c4d), // PRLM
    SNAPSHOT(0x50524c53), // PRLS
    BODIES(0x50524c42); // PRLB

    static final int VERSION = 1;
    static final int HEADER_BYTES = 16;

    private final int magic;

    Format(int magic) {
        this.magic = magic;
    }

    byte[] header(long storeId) {
        return ByteBuffer.allocate(HEADER_BYTES)
                .putInt(magic)
                .putInt(VERSION)
                .putLong(storeId)
                .array();
    }

    /** Checks the magic and the version, and returns the store id. */
    long read(Path file, byte[] header) throws StoreException {
        ByteBuffer in = ByteBuffer.wrap(header);
        if (header.length < HEADER_BYTES || in.getInt() != magic) {
            throw StoreException.damaged(file, 0, "it does not start with Parley's header");
        }
        checkVersion(file, in.getInt());
        return in.getLong();
    }

    void check(Path file, byte[] header, long storeId, DamageHandler damage) throws StoreException {
        try {
            if (read(file, header) != storeId) {
                throw StoreException.damaged(file, Long.BYTES, "its header names another data directory");
            }
        } catch (StoreException e) {
            damage.found(e);
        }
    }

    /** Comes before anything is locked or written. A manifest that is merely damaged passes. */
    static void refuseNewer(Path dir) throws IOException {
        Path file = dir.resolve(Manifest.FILE);
        if (file.toFile().length() >= HEADER_BYTES) {
            try (DataInputStream in = new DataInputStream(new FileInputStream(file.toFile()))) {
                if (in.readInt() == MANIFEST.magic) {
                    checkVersion(file, Math.max(VERSION, in.readInt()));
                }
            }
        }
    }

    static void checkVersion(Path file, int version) throws StoreException {
        if (version > VERSION) {
            throw new StoreException(file + " has format version " + version + ", and this Parley reads version "
                    + VERSION + ". Use the newer Parley that wrote it.");
        }
        if (version != VERSION) {
            throw StoreException.damaged(file, Integer.BYTES, "its format version is " + version);
        }
    }
}
