package io.parley.engine.log;

import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.Codec;
import io.parley.protocol.codec.FormatException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Records as bytes: a format version, then each record. Log batches and snapshot chunks are alike. */
public final class Batches {
    private static final int VERSION = 1;
    private static final int CHUNK_BYTES = 16 << 10;
    private static final Codec<Change> CODEC = Codec.of(Change.class);

    private Batches() {}

    public static byte[] encode(List<Change> changes) {
        long estimateBytes = 16;
        for (Change change : changes) {
            estimateBytes += 48 + (change instanceof Change.BodyStored stored ? stored.content().length : 0);
        }
        ByteWriter out = new ByteWriter(Math.toIntExact(estimateBytes));
        out.writeByte(VERSION);
        changes.forEach(change -> CODEC.write(change, out));
        return out.toByteArray();
    }

    /** Encodes lazily, in small chunks, so that damage to one costs little. */
    public static Iterator<byte[]> chunks(Iterator<Change> changes) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return changes.hasNext();
            }

            @Override
            public byte[] next() {
                ByteWriter out = new ByteWriter(4096);
                out.writeByte(VERSION);
                do {
                    CODEC.write(changes.next(), out);
                } while (changes.hasNext() && out.size() < CHUNK_BYTES);
                return out.toByteArray();
            }
        };
    }

    public static List<Change> decode(byte[] batch) {
        ByteReader in = new ByteReader(batch);
        int version = in.readByte();
        if (version != VERSION) {
            throw new FormatException("its records have format " + version + ", and this release reads format "
                    + VERSION + "; use the release of Parley that wrote them");
        }
        List<Change> changes = new ArrayList<>();
        while (in.remaining() > 0) {
            changes.add(CODEC.read(in));
        }
        return changes;
    }
}
