package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The framing after the preamble: {@code kind: byte | length: int | bytes}. An instance decodes one link's input,
 * copying straight into each frame's own array.
 */
final class Frames {
    static final int HEADER_BYTES = 5;

    private static final byte DATA = 1;
    private static final byte HEARTBEAT = 2;
    /** The last frame: why the sender closes the link, in UTF-8. */
    private static final byte GOODBYE = 3;

    private static final int MAX_GOODBYE_BYTES = 4096;

    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    private final Consumer<byte[]> onData;
    private final Runnable onHeartbeat;
    private final Consumer<String> onGoodbye;
    private byte @Nullable [] body;
    private int filledBytes;
    private volatile int maxDataBytes;

    Frames(int maxDataBytes, Consumer<byte[]> onData, Runnable onHeartbeat, Consumer<String> onGoodbye) {
        this.maxDataBytes = maxDataBytes;
        this.onData = onData;
        this.onHeartbeat = onHeartbeat;
        this.onGoodbye = onGoodbye;
    }

    static ByteBuf data(List<byte[]> frames, ByteBuf out) {
        frames.forEach(frame -> out.writeByte(DATA).writeInt(frame.length).writeBytes(frame));
        return out;
    }

    static ByteBuf heartbeat() {
        return encode(HEARTBEAT, new byte[0]);
    }

    static ByteBuf goodbye(String reason) {
        return encode(GOODBYE, Reasons.printable(reason).getBytes(UTF_8));
    }

    private static ByteBuf encode(byte kind, byte[] bytes) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).put(kind).putInt(bytes.length);
        return Unpooled.wrappedBuffer(header.array(), bytes);
    }

    void allow(int dataBytes) {
        maxDataBytes = dataBytes;
    }

    void decode(ByteBuf in) throws ProtocolException {
        while (in.isReadable()) {
            byte[] frame = body;
            if (frame == null) {
                header.put(in.readByte());
                if (header.hasRemaining()) {
                    continue;
                }
                frame = new byte[checkedLength(header.get(0), header.getInt(1))];
                body = frame;
            }
            int length = Math.min(in.readableBytes(), frame.length - filledBytes);
            in.readBytes(frame, filledBytes, length);
            filledBytes += length;
            if (filledBytes == frame.length) {
                byte kind = header.get(0);
                header.clear();
                body = null;
                filledBytes = 0;
                if (kind == DATA) {
                    onData.accept(frame);
                } else if (kind == HEARTBEAT) {
                    onHeartbeat.run();
                } else {
                    onGoodbye.accept(Reasons.printable(new String(frame, UTF_8)));
                }
            }
        }
    }

    private int checkedLength(byte kind, int length) throws ProtocolException {
        int limit = switch (kind) {
            case DATA -> maxDataBytes;
            case HEARTBEAT -> 0;
            case GOODBYE -> MAX_GOODBYE_BYTES;
            default -> throw new ProtocolException("a frame of the unknown kind " + kind);
        };
        if (length < 0 || length > limit) {
            throw new ProtocolException(
                    "a frame of " + Integer.toUnsignedString(length) + " bytes, over the limit of " + limit);
        }
        return length;
    }
}
