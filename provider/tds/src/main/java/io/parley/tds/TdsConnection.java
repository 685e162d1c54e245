package io.parley.tds;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.parley.protocol.Output;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.run.Audience;
import io.parley.wire.Acceptor;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client, from its prelogin to its end. Its state belongs to the event loop, and a worker runs each request. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class TdsConnection extends ChannelInboundHandlerAdapter {
    static final long FAREWELL_SECONDS = 2;

    private static final Logger LOG = LoggerFactory.getLogger(TdsConnection.class);

    /** The numbers that drivers know for a database that is missing, and for one that is worth trying again. */
    private static final Map<Integer, Integer> AT_LOGIN =
            Map.of(Errors.DATABASE_NOT_FOUND, 4060, Errors.UNAVAILABLE, 40_613);

    private static final int LOGIN_SEVERITY = 14;

    private static final long MAX_UNREAD_BYTES = 256 << 10;

    private final TdsHost host;
    private final Acceptor acceptor;
    private final RequestQueue requests;
    private final Channel channel;
    private final Encryption encryption;
    private final PacketReader reader;
    private final PacketWriter writer;
    private final Response response;
    private final AtomicBoolean left = new AtomicBoolean();
    private volatile TdsHost.@Nullable Admitted guest;
    private boolean greeted;
    private boolean busy;
    private boolean attention;
    private boolean ending;

    TdsConnection(
            TdsHost host,
            Acceptor acceptor,
            RequestQueue requests,
            Channel channel,
            Encryption encryption,
            PacketReader reader) {
        this.host = host;
        this.acceptor = acceptor;
        this.requests = requests;
        this.channel = channel;
        this.encryption = encryption;
        this.reader = reader;
        this.writer = new PacketWriter(channel, this::cancel);
        this.response = new Response(writer);
    }

    boolean hasSession() {
        return guest != null;
    }

    boolean isBusy() {
        return busy;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        PacketReader.Whole message = (PacketReader.Whole) read;
        TdsHost.Admitted admitted = guest;
        if (admitted != null && !ending && !busy && message.type() != Packets.ATTENTION) {
            admitted.session().resume();
            response.withdrawn = (message.status() & Packets.IGNORE) != 0;
            work(() -> {
                try (message) {
                    return new TdsRequests(admitted.session(), admitted.memory(), response).serve(message);
                }
            });
            return;
        }
        message.close();
        if (ending) {
            return;
        } else if (admitted != null && message.type() == Packets.ATTENTION) {
            attention = true;
            response.withdrawn = true;
            if (busy) {
                cancel();
            } else {
                acknowledge();
            }
        } else if (busy) {
            throw Packets.malformed("a request came before the last had its answer, and MARS is not supported");
        } else if (message.type() != (greeted ? Packets.LOGIN : Packets.PRELOGIN)) {
            throw Packets.malformed(
                    "a message of type " + message.type() + " came before the " + (greeted ? "login" : "prelogin"));
        } else if (greeted) {
            encryption.login(channel.pipeline());
            Login7 login = Login7.of(message.body());
            work(() -> logIn(login));
        } else {
            greeted = true;
            encryption.prelogin(message.body(), channel.pipeline());
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
        Throwable failure =
                thrown instanceof DecoderException && thrown.getCause() != null ? thrown.getCause() : thrown;
        if (ending) {
            return;
        }
        ending = true;
        if (!(failure instanceof IOException) || failure instanceof SSLException) {
            acceptor.refused(channel, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof BrokerException refusal && !busy) {
            ByteBuf tokens = Unpooled.buffer();
            TdsTokens.message(tokens, errorOf(refusal.number(), Output.Failure.FATAL, refusal));
            sendAndClose(alone(tokens, TdsTokens.FAILED));
        } else {
            channel.close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        ending = true;
        cancel();
        if (!busy) {
            acceptor.workers().execute(this::leave);
        }
    }

    /** @param request says whether the connection may go on */
    private void work(BooleanSupplier request) {
        busy = true;
        requests.execute(() -> {
            ByteBuf packets = null;
            boolean stays = false;
            try {
                stays = request.getAsBoolean();
                packets = response.end();
            } catch (RuntimeException | Error e) {
                LOG.error("A request over TDS has failed, and its connection is closed.", e);
            }
            ByteBuf last = packets;
            boolean goesOn = stays;
            if (!stays || !channel.isActive()) {
                leave();
            }
            Acceptor.onLoop(channel, () -> finish(last, goesOn));
        });
    }

    /** The answer's end goes out from here, so that the client's next request finds the connection idle. */
    private void finish(@Nullable ByteBuf last, boolean goesOn) {
        busy = false;
        if (last == null) {
            channel.close();
        } else if (ending || !goesOn) {
            sendAndClose(last);
            acceptor.workers().execute(this::leave);
        } else {
            reader.admit(requireNonNull(guest).memory());
            writer.sendLast(last);
            if (attention) {
                acknowledge();
            }
        }
    }

    private void acknowledge() {
        attention = false;
        // A client that reads nothing must not make answers pile up.
        if (channel.bytesBeforeWritable() < MAX_UNREAD_BYTES) {
            channel.writeAndFlush(alone(Unpooled.buffer(), TdsTokens.ATTENDED));
        } else {
            channel.close();
        }
    }

    private boolean logIn(Login7 login) {
        try {
            TdsHost.Admission admission = host.admit(new TdsHost.Applicant(
                    Acceptor.nextId(),
                    login.user(),
                    login.password(),
                    login.database(),
                    login.program(),
                    Acceptor.addressOf(channel),
                    this::hangUp));
            if (admission instanceof TdsHost.Routed routed) {
                response.route(login, routed.leader());
                return false;
            }
            TdsHost.Admitted admitted = (TdsHost.Admitted) admission;
            guest = admitted;
            admitted.session().begin(login.language());
            response.welcome(login, admitted.session());
            acceptor.admit(channel);
            return true;
        } catch (BrokerException e) {
            acceptor.refused(channel, e.getMessage());
            response.message(errorOf(AT_LOGIN.getOrDefault(e.number(), e.number()), LOGIN_SEVERITY, e));
            return false;
        }
    }

    private void hangUp() {
        Acceptor.onLoop(channel, () -> {
            ending = true;
            if (busy) {
                channel.eventLoop().schedule(() -> channel.close(), FAREWELL_SECONDS, TimeUnit.SECONDS);
            } else {
                channel.close();
            }
        });
    }

    private void sendAndClose(ByteBuf packets) {
        ending = true;
        channel.writeAndFlush(packets).addListener(ChannelFutureListener.CLOSE);
        channel.eventLoop().schedule(() -> channel.close(), FAREWELL_SECONDS, TimeUnit.SECONDS);
    }

    private void cancel() {
        TdsHost.Admitted admitted = guest;
        if (admitted != null) {
            admitted.session().cancel();
        }
    }

    private void leave() {
        TdsHost.Admitted admitted = guest;
        if (admitted != null && !left.getAndSet(true)) {
            admitted.leave().run();
        }
    }

    private ByteBuf alone(ByteBuf tokens, int status) {
        TdsTokens.done(tokens, TdsTokens.DONE, status, 0, 0);
        return Packets.frame(Packets.RESPONSE, tokens, writer.packetBytes, true, new AtomicInteger()::incrementAndGet);
    }

    private static Audience.Message errorOf(int number, int severity, BrokerException refusal) {
        return Audience.Message.failure(number, severity, refusal.getMessage());
    }
}
