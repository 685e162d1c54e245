package io.parley.engine.link;

import io.parley.engine.codec.ByteReader;
import io.parley.engine.codec.ByteWriter;
import io.parley.engine.codec.Codec;
import io.parley.engine.codec.FormatException;

/** A frame with the encoded content of its message, as it travels. */
public record Packet(Frame frame, byte[] content) {
    private static final int VERSION = 1;
    private static final Codec<Packet> CODEC = Codec.of(Packet.class);

    public byte[] encode() {
        ByteWriter out = new ByteWriter(256 + content.length);
        out.writeByte(VERSION);
        CODEC.write(this, out);
        return out.toByteArray();
    }

    public static Packet decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        int version = in.readByte();
        if (version != VERSION) {
            throw new FormatException("a frame has format " + version + ", and this release reads format " + VERSION);
        }
        return CODEC.read(in);
    }
}
