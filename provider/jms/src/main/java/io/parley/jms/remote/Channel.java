package io.parley.jms.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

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
import org.jspecify.annotations.Nullable;

/** One logged-in connection. Callers write their own frames, and one thread reads the answers. Thread-safe. */
final class Channel {
    private static final int DATA = 1;
    private static final int HEARTBEAT = 2;
    private static final int GOODBYE = 3;
    private static final int MAX_FRAME_BYTES = 65 << 20;

    final ClientFrame.Welcome welcome;

    private final Dialler.Line line;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final Map<Long, CompletableFuture<byte[]>> pending = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicReference<@Nullable BrokerException> loss = new AtomicReference<>();
    private final CountDownLatch over = new CountDownLatch(1);

    /** Logs in, and closes the socket if that fails. */
    Channel(Dialler.Line line, ClientFrame.Hello hello) throws IOException {
        this.line = line;
        try {
            in = new DataInputStream(new BufferedInputStream(line.socket().getInputStream(), 32 << 10));
            out = new DataOutputStream(new BufferedOutputStream(line.socket().getOutputStream(), 32 << 10));
            write(DATA, ClientCodec.encode(hello), true);
            ClientFrame first = read();
            if (first instanceof ClientFrame.Refusal refusal) {
                throw new BrokerException(refusal.number(), refusal.message());
            }
            if (!(first instanceof ClientFrame.Welcome accepted)) {
                throw new IOException("it did not answer the login.");
            }
            welcome = accepted;
            line.socket().setSoTimeout(welcome.timeoutMillis());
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
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        byte[] bytes = encode(frame);
        pending.put(id, answer);
        send(DATA, bytes, true);
        BrokerException lost = loss.get();
        if (lost != null) {
            answer.completeExceptionally(lost);
        }
        return answer;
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

    /** Reads answers until the connection is down. Runs on the reading thread. */
    void readAnswers() {
        try {
            while (true) {
                ClientFrame frame = read();
                if (frame instanceof ClientFrame.Answer answer) {
                    take(answer.id()).complete(answer.result());
                } else if (frame instanceof ClientFrame.Refusal refusal) {
                    take(refusal.id()).completeExceptionally(new BrokerException(refusal.number(), refusal.message()));
                }
            }
        } catch (SocketTimeoutException e) {
            drop("it has been silent for " + welcome.timeoutMillis() + " ms.");
        } catch (IOException | RuntimeException | Error e) {
            drop(describe(e));
        }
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
            pending.values().forEach(answer -> answer.completeExceptionally(lost));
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

    private CompletableFuture<byte[]> take(long id) throws IOException {
        CompletableFuture<byte[]> answer = pending.remove(id);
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

    private synchronized void write(int kind, byte[] bytes, boolean flush) throws IOException {
        out.writeByte(kind);
        out.writeInt(bytes.length);
        out.write(bytes);
        if (flush) {
            out.flush();
        }
    }

    private ClientFrame read() throws IOException {
        while (true) {
            int kind = in.readByte();
            int length = in.readInt();
            if (kind < DATA || kind > GOODBYE || length < 0 || length > MAX_FRAME_BYTES) {
                throw new IOException("the broker sent a frame that this release cannot read");
            }
            byte[] bytes = new byte[length];
            in.readFully(bytes);
            if (kind == GOODBYE) {
                throw new IOException(new String(bytes, UTF_8));
            } else if (kind == DATA) {
                try {
                    return ClientCodec.decode(bytes);
                } catch (FormatException e) {
                    throw new IOException("the broker sent what this release cannot read: " + e.getMessage(), e);
                }
            }
        }
    }
}
