package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import java.nio.ByteBuffer;
import java.security.cert.Certificate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One Kerberos token each way inside TLS, as {@code length: int | bytes}; an empty one is a refusal. Both are bound to
 * the two certificates of the channel, so that nobody in between can pass them on.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write ends in channelInactive.
final class KerberosTokens {
    /** The largest that Windows makes. */
    private static final int MAX_TOKEN_BYTES = 65_535;

    private final Kerberos kerberos;
    private final @Nullable String host;
    private final byte[] binding;
    private final ChannelHandlerContext context;
    private final Executor workers;
    private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
    private final CompletableFuture<byte[]> theirs = new CompletableFuture<>();
    private @Nullable ByteBuffer token;

    KerberosTokens(
            Kerberos kerberos,
            @Nullable String host,
            Certificate own,
            Certificate far,
            ChannelHandlerContext context,
            Executor workers) {
        this.kerberos = kerberos;
        this.host = host;
        this.binding = host == null ? bindingOf(far, own) : bindingOf(own, far);
        this.context = context;
        this.workers = workers;
    }

    static byte[] bindingOf(Certificate dialler, Certificate acceptor) {
        return ("parley " + Certificates.fingerprint(dialler) + " " + Certificates.fingerprint(acceptor))
                .getBytes(UTF_8);
    }

    /** Completes with the far side's principal. No thread waits for the peer meanwhile. */
    CompletableFuture<String> exchange() {
        if (host == null) {
            return theirs.thenApplyAsync(this::answer, workers);
        }
        return CompletableFuture.supplyAsync(
                        () -> {
                            Kerberos.Session session = kerberos.begin(host, binding);
                            write(session.step(new byte[0]));
                            return session;
                        },
                        workers)
                .thenCombineAsync(
                        theirs,
                        (session, answer) -> {
                            session.step(answer);
                            return session.farPrincipal();
                        },
                        workers);
    }

    /** Takes the bytes of the far side's token, and leaves what follows it. Event loop only. */
    void read(ByteBuf bytes) {
        while (!theirs.isDone() && bytes.isReadable()) {
            (token == null ? length : token).put(bytes.readByte());
            if (token == null && !length.hasRemaining()) {
                int size = length.getInt(0);
                if (size <= 0 || size > MAX_TOKEN_BYTES) {
                    theirs.completeExceptionally(
                            new Kerberos.Failure("the far side refused the ticket, and its log says why", null));
                } else {
                    token = ByteBuffer.allocate(size);
                }
            } else if (token != null && !token.hasRemaining()) {
                theirs.complete(token.array());
            }
        }
    }

    private String answer(byte[] request) {
        byte[] answer = new byte[0];
        try {
            Kerberos.Session session = kerberos.begin(null, binding);
            answer = session.step(request);
            return session.farPrincipal();
        } finally {
            write(answer);
        }
    }

    private void write(byte[] bytes) {
        context.writeAndFlush(Unpooled.buffer().writeInt(bytes.length).writeBytes(bytes));
    }
}
