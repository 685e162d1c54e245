package io.parley.protocol.link;

import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.ByteWriter;
import io.parley.protocol.codec.Codec;
import io.parley.protocol.codec.FormatException;
import org.jspecify.annotations.Nullable;

/**
 * A frame with the encoded content of its message, as it travels.
 *
 * @param circuit 0 if it is for the instance at the other end of the connection
 * @param stamp how many durable records its sender's history holds, at least
 * @param consumedMillis how long forwarders have held it
 * @param seal present if the content is encrypted, and the frame authenticated, under the dialog's secret
 */
public record Packet(
        Frame frame,
        byte[] content,
        long circuit,
        long stamp,
        long consumedMillis,
        @Nullable Seal seal) {
    private static final int VERSION = 1;
    private static final Codec<Packet> CODEC = Codec.of(Packet.class);

    /** @param introduction present until the target has the secret */
    public record Seal(byte[] nonce, @Nullable Introduction introduction) {}

    /**
     * A dialog's secret, for the holder of one certificate. Certificates are named by fingerprint.
     *
     * @param signer null if the initiator is anonymous
     */
    public record Introduction(
            String recipient, byte[] secret, @Nullable String signer, byte[] signature) {}

    public Packet(Frame frame, long circuit) {
        this(frame, new byte[0], circuit, 0, 0, null);
    }

    public Packet with(byte[] other, @Nullable Seal otherSeal) {
        return new Packet(frame, other, circuit, stamp, consumedMillis, otherSeal);
    }

    public Packet onward(long nextCircuit, long heldMillis) {
        return new Packet(frame, content, nextCircuit, stamp, consumedMillis + heldMillis, seal);
    }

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
