package io.parley.jms.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Request;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One logged-in connection. Callers write their own frames, and mostly read their own answers. Thread-safe. */
final class Channel {
    private static final int DATA = 1;
    private static final int HEARTBEAT = 2;
    private static final int GOODBYE = 3;
    private static final int MAX_FRAME_BYTES = 65 << 20;

    final ClientFrame.Welcome welcome;

    private final Dialler.Line line;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final Map<Long, PendingAnswer<?>> pending = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicReference<@Nullable BrokerException> loss = new AtomicReference<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final ReadingTurns turns = new ReadingTurns(this::readOne, () -> loss.get() != null);

    /** Guarded by this. */
    private Request.@Nullable TakeLeased taking;

    /** Logs in, and closes the socket if that fails. */
    Channel(Dialler.Line line, ClientFrame.Hello hello) throws IOException {
        this.line = line;
        try {
            in = new DataInputStream(new BufferedInputStream(line.socket().getInputStream(), 64 << 10));
            out = new DataOutputStream(new BufferedOutputStream(line.socket().getOutputStream(), 64 << 10));
            write(DATA, ClientCodec.encode(hello), true);
            ClientFrame first = null;
            while (first == null) {
                first = read(in.readByte());
            }
            if (first instanceof ClientFrame.Refusal refusal) {
                throw new BrokerException(refusal.number(), refusal.message());
            }
            if (!(first instanceof ClientFrame.Welcome accepted)) {
                throw new IOException("it did not answer the login.");
            }
            welcome = accepted;
        } catch (IOException | RuntimeException e) {
            line.plain().close();
            throw e;
        }
    }

    /** Why it is down, or null. */
    @Nullable
    BrokerException loss() {
        return loss.get();
    }

    long newId() {
        return lastId.incrementAndGet();
    }

    CompletableFuture<byte[]> ask(long id, ClientFrame frame) {
        return ask(id, frame, bytes -> bytes, false);
    }

    /** @param patient whether its answer may lie unread for a moment */
    <R> CompletableFuture<R> ask(long id, ClientFrame frame, Function<byte[], R> decoder, boolean patient) {
        return ask(id, frame, new PendingAnswer<>(turns, decoder, patient, () -> {}), true);
    }

    /** The request goes with the next frame, or when its answer is waited for. */
    <R> CompletableFuture<R> askLazily(Request<R> request) {
        long id = newId();
        return ask(
                id,
                new ClientFrame.Ask(id, request),
                new PendingAnswer<R>(turns, bytes -> ClientCodec.decodeResult(request, bytes), false, this::flush),
                false);
    }

    private <R> CompletableFuture<R> ask(long id, ClientFrame frame, PendingAnswer<R> answer, boolean flush) {
        byte[] bytes = encode(frame);
        pending.put(id, answer);
        send(DATA, bytes, flush);
        BrokerException lost = loss.get();
        if (lost != null) {
            answer.fail(lost);
        }
        return answer;
    }

    /** Takes of one lease in a row travel as one, with the next other frame. */
    synchronized void post(Request.TakeLeased take) {
        Request.TakeLeased before = taking;
        if (before != null && before.lease() == take.lease() && before.transaction() == take.transaction()) {
            taking = new Request.TakeLeased(take.lease(), take.transaction(), before.more() + take.more() + 1);
            return;
        }
        taking = null;
        if (before != null) {
            post(new ClientFrame.Ask(0, before), false);
        }
        taking = take;
    }

    /** Sends a frame that gets no answer. Unless flushed, it goes with the next. */
    void post(ClientFrame frame, boolean flush) {
        send(DATA, encode(frame), flush);
    }

    /** Sends heartbeats until it is down. */
    void beat() throws InterruptedException {
        while (!over.await(welcome.heartbeatMillis(), TimeUnit.MILLISECONDS)) {
            send(HEARTBEAT, new byte[0], true);
        }
    }

    /** Reads the answers that no caller does, until the connection is down. */
    void readAnswers() {
        turns.standIn();
    }

    /** Reads one frame, and hands an answer on. False if the connection is down, or a brief wait has brought nothing. */
    private boolean readOne(boolean brief) {
        try {
            int kind;
            line.socket().setSoTimeout(brief ? ReadingTurns.BRIEF_MILLIS : welcome.timeoutMillis());
            try {
                kind = in.readByte();
            } catch (SocketTimeoutException e) {
                if (brief) {
                    return false;
                }
                throw e;
            }
            line.socket().setSoTimeout(welcome.timeoutMillis());
            ClientFrame frame = read(kind);
            if (frame instanceof ClientFrame.Answer answer) {
                take(answer.id()).succeed(answer.result());
            } else if (frame instanceof ClientFrame.Refusal refusal) {
                take(refusal.id()).fail(new BrokerException(refusal.number(), refusal.message()));
            }
            return true;
        } catch (SocketTimeoutException e) {
            drop("it has been silent for " + welcome.timeoutMillis() + " ms.");
        } catch (IOException | RuntimeException | Error e) {
            drop(describe(e));
        }
        return false;
    }

    void drop(String reason) {
        BrokerException lost = new BrokerException(
                Errors.CONNECTION_LOST, "The connection to " + line.peer() + " was lost: " + reason);
        if (loss.compareAndSet(null, lost)) {
            try {
                line.plain().close();
            } catch (IOException e) {
                lost.addSuppressed(e);
            }
            over.countDown();
            pending.values().forEach(answer -> answer.fail(lost));
        }
    }

    static String describe(Throwable failure) {
        String text = failure instanceof EOFException
                ? "the broker closed it"
                : failure instanceof UnknownHostException
                        ? "unknown host"
                        : requireNonNullElse(failure.getMessage(), failure.toString());
        return text.endsWith(".") ? text : text + ".";
    }

    private PendingAnswer<?> take(long id) throws IOException {
        PendingAnswer<?> answer = pending.remove(id);
        if (answer == null) {
            throw new IOException("the broker answered a request that was not made");
        }
        return answer;
    }

    private static byte[] encode(ClientFrame frame) {
        byte[] bytes = ClientCodec.encode(frame);
        Limits.check("The request", bytes.length, ClientFrame.MAX_BYTES, "bytes", Errors.LIMIT);
        return bytes;
    }

    private void send(int kind, byte[] bytes, boolean flush) {
        try {
            write(kind, bytes, flush);
        } catch (IOException e) {
            drop(describe(e));
        }
    }

    private void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            drop(describe(e));
        }
    }

    private synchronized void write(int kind, byte[] bytes, boolean flush) throws IOException {
        Request.TakeLeased take = taking;
        if (take != null) {
            taking = null;
            write(DATA, encode(new ClientFrame.Ask(0, take)), false);
        }
        out.writeByte(kind);
        out.writeInt(bytes.length);
        out.write(bytes);
        if (flush) {
            out.flush();
        }
    }
    /** The rest of a frame. Null for a heartbeat. */
    private @Nullable ClientFrame read(int kind) throws IOException {
        int length = in.readInt();
        if (kind < DATA || kind > GOODBYE || length < 0 || length > MAX_FRAME_BYTES) {
            throw new IOException("the broker sent a frame that this release cannot read");
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        if (kind == GOODBYE) {
            throw new IOException(new String(bytes, UTF_8));
        }
        try {
            return kind == DATA ? ClientCodec.decode(bytes) : null;
        } catch (FormatException e) {
            throw new IOException("the broker sent what this release cannot read: " + e.getMessage(), e);
        }
    }
}
