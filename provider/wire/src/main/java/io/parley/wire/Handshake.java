package io.parley.wire;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.parley.wire.HandshakeFailure.Cause;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.security.cert.X509Certificate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates a new connection, the same on both sides: TLS, then Kerberos if that was agreed, then judging the peer, then exchanging
 * verdicts in the preamble. No byte passes this handler before both sides have said yes. Event loop only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class Handshake extends ChannelInboundHandlerAdapter {
    private static final HandshakeFailure CLOSED = new HandshakeFailure(
            Cause.NOT_AUTHENTICATED,
            "it closed the connection during the handshake. Check that it is the broker"
                    + " endpoint of a Parley instance, and read its log.");

    /** Who a peer has proved to be, and what the gate calls it. */
    record Proof(X509Certificate certificate, @Nullable String principal, String name, String login) {}

    /** Told once how the handshake ended. */
    interface Outcome {
        /** Adds the handler for frames to the pipeline. */
        void authenticated(Channel channel, Proof proof);

        void refused(HandshakeFailure failure);
    }

    private final Gate gate;
    private final @Nullable String host;
    private final SslHandler tls;
    private final Executor workers;
    private final long timeoutMillis;
    private final Outcome outcome;
    private final ByteBuffer theirs = ByteBuffer.allocate(Preamble.BYTES);

    private @Nullable Future<?> timeout;
    private @Nullable Verdict ours;
    private @Nullable X509Certificate certificate;
    private @Nullable KerberosTokens tokens;
    private volatile @Nullable String principal;
    private boolean ended;

    /** @param host what was dialled; null on the accepting side */
    Handshake(Gate gate, @Nullable String host, SslHandler tls, Executor workers, long timeoutMillis, Outcome outcome) {
        this.gate = gate;
        this.host = host;
        this.tls = tls;
        this.workers = workers;
        this.timeoutMillis = timeoutMillis;
        this.outcome = outcome;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Runnable expire = () -> refuse(
                context,
                Reasons.notParley(
                        "it did not finish the handshake within " + timeoutMillis + " ms. It is overloaded, or "));
        timeout = context.executor().schedule(expire, timeoutMillis, MILLISECONDS);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws SSLPeerUnverifiedException {
        if (!(event instanceof SslHandshakeCompletionEvent completion)) {
            return;
        }
        if (!completion.isSuccess()) {
            exceptionCaught(context, completion.cause());
            return;
        }
        X509Certificate peer = (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
        certificate = peer;
        CompletableFuture<?> proved = CompletableFuture.completedFuture(peer);
        if (Gate.Method.KERBEROS.protocol.equals(tls.engine().getApplicationProtocol())) {
            tokens = new KerberosTokens(
                    requireNonNull(gate.kerberos()),
                    host,
                    tls.engine().getSession().getLocalCertificates()[0],
                    peer,
                    context,
                    workers);
            proved = tokens.exchange().thenAccept(name -> principal = name);
        }
        proved.thenApplyAsync(any -> gate.judge(peer, principal), workers)
                .thenAcceptAsync(verdict -> announce(context, verdict), context.executor())
                .exceptionallyAsync(
                        failure -> {
                            exceptionCaught(context, failure);
                            return null;
                        },
                        context.executor());
    }

    private void announce(ChannelHandlerContext context, Verdict verdict) {
        if (!ended) {
            ours = verdict;
            context.writeAndFlush(
                    Unpooled.wrappedBuffer(Preamble.of(verdict.trust()).encode()));
            conclude(context);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            if (tokens != null) {
                tokens.read(bytes);
            }
            while (theirs.hasRemaining() && bytes.isReadable()) {
                theirs.put(bytes.readByte());
            }
            if (conclude(context)) {
                context.fireChannelRead(bytes.retain());
            } else if (bytes.isReadable()) {
                refuse(context, Reasons.notParley("")); // A Parley peer sends no more until it has our verdict.
            }
        } finally {
            bytes.release();
        }
    }

    /** Returns whether the connection has just become a link. Even a refusal waits for both verdicts. */
    private boolean conclude(ChannelHandlerContext context) {
        Verdict verdict = ours;
        if (ended || verdict == null || theirs.hasRemaining()) {
            return false;
        }
        HandshakeFailure objection = objection(verdict, Preamble.decode(theirs.array()));
        if (objection != null) {
            refuse(context, objection);
            return false;
        }
        end();
        outcome.authenticated(
                context.channel(),
                new Proof(requireNonNull(certificate), principal, verdict.detail(), gate.loginOf(verdict.detail())));
        context.pipeline().remove(this);
        return true;
    }

    private @Nullable HandshakeFailure objection(Verdict verdict, Preamble peer) {
        if (peer.magic() != Preamble.MAGIC) {
            return Reasons.notParley("");
        }
        if (peer.version() != Preamble.VERSION) {
            return new HandshakeFailure(
                    Cause.OTHER_VERSION,
                    "it speaks protocol version " + peer.version() + ", and this instance speaks version "
                            + Preamble.VERSION + ". Upgrade the older Parley.");
        }
        HandshakeFailure theirRefusal = peer.trust() == Trust.TRUSTED.code ? null : explainRefusal(peer.trust());
        if (verdict.trust() == Trust.TRUSTED) {
            return theirRefusal;
        }
        HandshakeFailure ourRefusal = refusalOf(verdict);
        return theirRefusal == null
                ? ourRefusal
                : new HandshakeFailure(
                        theirRefusal.cause() == Cause.NOT_AUTHORIZED ? Cause.NOT_AUTHORIZED : ourRefusal.cause(),
                        ourRefusal.reason() + " Also, " + theirRefusal.reason());
    }

    private HandshakeFailure refusalOf(Verdict verdict) {
        // Kerberos has proved who a principal is, even one with no login here.
        boolean proved = verdict.trust() == Trust.NO_CONNECT || (verdict.trust() == Trust.UNKNOWN && principal != null);
        return new HandshakeFailure(proved ? Cause.NOT_AUTHORIZED : Cause.NOT_AUTHENTICATED, verdict.detail());
    }

    private HandshakeFailure explainRefusal(int trust) {
        if (trust == Trust.DISABLED.code) {
            return new HandshakeFailure(
                    Cause.NOT_AUTHORIZED,
                    "its endpoint is disabled. Start it there with ALTER ENDPOINT ... STATE = STARTED.");
        }
        if (trust == Trust.NO_CONNECT.code) {
            return new HandshakeFailure(
                    Cause.NOT_AUTHORIZED,
                    "it knows this instance, and gives it no CONNECT permission. Run GRANT CONNECT ON ENDPOINT there; its log names the login.");
        }
        return new HandshakeFailure(
                Cause.NOT_AUTHENTICATED,
                principal != null
                        ? "it has no login for this instance's Kerberos principal. Run CREATE LOGIN ... FROM WINDOWS there; its log names the principal."
                        : gate.explain(trust == Trust.OUT_OF_DATE.code ? Trust.OUT_OF_DATE : Trust.UNKNOWN));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (timeout == null) {
            return; // Never connected: TLS fails with the attempt, whose own cause the dialler reports.
        }
        lost(context, failure instanceof ClosedChannelException ? CLOSED : Reasons.ofHandshake(failure));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        lost(context, CLOSED);
    }

    /** A peer that refuses us closes at once, so a verdict already known is the better reason. */
    private void lost(ChannelHandlerContext context, HandshakeFailure failure) {
        Verdict verdict = ours;
        refuse(context, verdict == null || verdict.trust() == Trust.TRUSTED ? failure : refusalOf(verdict));
    }

    private void refuse(ChannelHandlerContext context, HandshakeFailure failure) {
        if (!ended) {
            end();
            outcome.refused(failure);
            context.close();
        }
    }

    private void end() {
        ended = true;
        if (timeout != null) {
            timeout.cancel(false);
        }
    }
}
