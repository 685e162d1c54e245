package io.parley.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Starts TLS if a client's first byte asks for it, then exchanges preambles. Event loop only. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class ClientGreeting extends ChannelInboundHandlerAdapter {
    private static final int MAGIC = 0x50524c43;
    /** Version 2 adds requests, so a client of version 1 is served as it was. */
    private static final int VERSION = 2;

    private static final int ACCEPTED = 1;
    private static final int TLS_REQUIRED = 2;
    private static final byte TLS_HANDSHAKE = 22;

    private final @Nullable Credentials credentials;
    private final boolean needsTls;
    private final Runnable accepted;
    private final ByteBuffer theirs = ByteBuffer.allocate(Preamble.BYTES);
    private boolean tls;

    ClientGreeting(@Nullable Credentials credentials, boolean needsTls, Runnable accepted) {
        this.credentials = credentials;
        this.needsTls = needsTls;
        this.accepted = accepted;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (credentials != null
                && !tls
                && theirs.position() == 0
                && bytes.isReadable()
                && bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE) {
            tls = true;
            context.pipeline()
                    .addFirst(new SslHandler(credentials.newEngineForClients()))
                    .fireChannelRead(bytes);
            return;
        }
        boolean decided = !theirs.hasRemaining();
        while (theirs.hasRemaining() && bytes.isReadable()) {
            theirs.put(bytes.readByte());
        }
        // A client sends nothing more until it has our answer, so that no password travels in the clear unasked.
        boolean early = bytes.isReadable();
        bytes.release();
        if (decided || theirs.hasRemaining()) {
            return;
        }
        Preamble client = Preamble.decode(theirs.array());
        boolean clear = needsTls && !tls;
        int version = client.version() == 1 ? 1 : VERSION;
        context.writeAndFlush(
                Unpooled.wrappedBuffer(new Preamble(MAGIC, version, clear ? TLS_REQUIRED : ACCEPTED).encode()));
        if (early || clear || client.magic() != MAGIC || client.version() != version) {
            context.close();
        } else {
            context.pipeline().remove(this);
            accepted.run();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        context.close();
    }
}
