package io.parley.jms.remote;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Branch;
import io.parley.protocol.Delivery;
import io.parley.protocol.Execution;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A port to a broker over the network. */
final class RemotePort implements Port {
    private static final Logger LOG = LoggerFactory.getLogger(RemotePort.class);
    private static final Pattern VARIABLE = Pattern.compile("\\$\\(([\\w.-]{1,128})\\)");

    private final Connector connector;
    private final AtomicLong lastTransaction = new AtomicLong(Long.MIN_VALUE + (new SecureRandom().nextLong() >>> 2));
    private final Deque<UUID> freeSlots = new ConcurrentLinkedDeque<>();
    private final Object scripts = new Object();

    // Guarded by this. A transaction manager finishes a branch after the application has closed its connection.
    private final Set<Branch> unfinished = new HashSet<>();
    private int users = 1;

    RemotePort(Connector connector) {
        this.connector = connector;
        connector.onLoss(this::abandonBranches);
    }

    /** Fails at once while there is no connection. */
    @Override
    @SuppressWarnings("unchecked") // a Begin is answered with its own R
    public <R> CompletableFuture<R> submit(Request<R> request) {
        try {
            if (request instanceof Request.Begin begin) {
                long id = lastTransaction.incrementAndGet();
                connector
                        .require()
                        .post(new ClientFrame.Ask(0, new Request.Begin(begin.lender(), begin.hold(), id)), false);
                return (CompletableFuture<R>) CompletableFuture.completedFuture(id);
            }
            return connector.standing.note(request, () -> ask(connector.require(), request));
        } catch (BrokerException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // these are answered with Done
    public <R> R call(Request<R> request) {
        if (request instanceof Request.Commit commit) {
            commit(commit.transaction(), slot -> new Request.Commit(commit.transaction(), slot));
            return (R) Request.Done.DONE;
        } else if (request instanceof Request.CommitAndLease commit) {
            return (R) requireNonNullElse(commit(commit.transaction(), commit::in), Request.Received.NOTHING);
        } else if (request instanceof Request.XaCommit commit && commit.onePhase()) {
            long number = lastTransaction.incrementAndGet();
            try {
                commit(number, slot -> new Request.XaCommit(commit.branch(), true, slot, number));
            } finally {
                track(request, null);
            }
            return (R) Request.Done.DONE;
        } else if (request instanceof Request.Rollback || request instanceof Request.Release) {
            // A connection that is lost has given everything up.
            try {
                return submit(request).join();
            } catch (CompletionException lost) {
                return (R) Request.Done.DONE;
            }
        }
        R result = null;
        try {
            connector.await();
            result = Port.join(submit(request));
            return result;
        } finally {
            track(request, result);
        }
    }

    @Override
    public void tell(Request<?> request) {
        // These matter only once their transaction ends, so they can travel with that request.
        if (request instanceof Request.TakeLeased take) {
            connector.channel().post(take);
        } else {
            connector.channel().post(new ClientFrame.Ask(0, request), !(request instanceof Request.Send));
        }
    }

    @Override
    public <R> CompletableFuture<R> submitLazily(Request<R> request) {
        return connector.channel().askLazily(request);
    }

    @Override
    public byte[] read(String database, Delivery delivery, int piece) {
        if (piece == 0 && delivery.head() != null) {
            return delivery.head();
        }
        return exchange(
                connector.require(),
                id -> new ClientFrame.Read(id, database, delivery.subqueue(), delivery.queuingOrder(), piece));
    }

    @Override
    public byte[] read(Request.GetGroupState request) {
        return exchange(
                connector.require(),
                id -> new ClientFrame.ReadState(id, request.transaction(), request.database(), request.group()));
    }

    @Override
    public void execute(Execution execution, Consumer<Output> listener) {
        Channel channel = connector.await();
        byte[] answer = run(channel, execution.database(), ClientCodec.EXECUTIONS.encode(execution), null);
        while (true) {
            for (Output output :
                    ClientCodec.OUTPUTS.read(new ByteReader(answer)).outputs()) {
                listener.accept(output);
                if (output instanceof Output.Ended) {
                    return;
                }
            }
            answer = exchange(channel, id -> new ClientFrame.Fetch(id, execution.session()));
        }
    }

    @Override
    public void cancel(UUID session) {
        connector.channel().post(new ClientFrame.Stop(session), true);
    }

    @Override
    public void deploy(String database, String origin, byte[] file) {
        // Names are ASCII, so dropping the zero bytes finds them in any encoding.
        List<ClientFrame.Variable> variables = VARIABLE.matcher(
                        new String(file, StandardCharsets.ISO_8859_1).replace("\0", ""))
                .results()
                .map(found -> found.group(1))
                .distinct()
                .flatMap(name ->
                        Stream.ofNullable(Port.variable(name)).map(value -> new ClientFrame.Variable(name, value)))
                .toList();
        run(connector.await(), database, file, new ClientFrame.Deployment(origin, variables));
    }

    @Override
    public UUID instance() {
        return connector.channel().welcome.instance();
    }

    @Override
    public long generation() {
        return connector.generation();
    }

    @Override
    public boolean hasEnded() {
        return connector.hasEnded();
    }

    @Override
    public void awaitConnection() {
        connector.await();
    }

    @Override
    public void failFastAfter(long outageMillis) {
        connector.failFastAfter(outageMillis);
    }

    @Override
    public void onFailure(Consumer<BrokerException> listener) {
        connector.onFailure(listener);
    }

    /** A branch is rolled back if the connection that started it is lost, so no other connection may work in it. */
    @Override
    public boolean sharesBranches(Port other) {
        return other == this;
    }

    @Override
    public synchronized Port share() {
        users++;
        return this;
    }

    @Override
    public synchronized void close() {
        users--;
        closeIfUnused();
    }

    private synchronized void abandonBranches() {
        unfinished.clear();
        closeIfUnused();
    }

    private synchronized void track(Request<?> request, @Nullable Object result) {
        if (request instanceof Request.XaStart start && result != null) {
            unfinished.add(start.branch());
        } else if (request instanceof Request.XaPrepare prepare && !Objects.equals(result, true)) {
            unfinished.remove(prepare.branch());
        } else if (request instanceof JoinRequest.Prepare prepare) {
            // Only an adapter has such a branch, and it keeps its connection open.
            unfinished.remove(prepare.branch());
        } else if (request instanceof Request.XaCommit commit) {
            unfinished.remove(commit.branch());
        } else if (request instanceof Request.XaRollback rollback) {
            unfinished.remove(rollback.branch());
        }
        closeIfUnused();
    }

    private void closeIfUnused() {
        if (users <= 0 && unfinished.isEmpty()) {
            connector.close();
        }
    }

    /** Returns null if the commit took effect and its answer was lost. */
    private <R> @Nullable R commit(long transaction, Function<UUID, Request<R>> request) {
        R result = null;
        Channel channel = connector.channel();
        BrokerException lost = channel.loss();
        if (lost == null) {
            UUID slot = Objects.requireNonNullElseGet(freeSlots.poll(), UUID::randomUUID);
            try {
                result = Port.join(ask(channel, request.apply(slot)));
            } catch (BrokerException e) {
                if (e.number() != Errors.CONNECTION_LOST) {
                    throw e;
                }
                lost = committed(new Request.Outcome(slot, transaction, channel.welcome.stamp()), channel, e)
                        ? null
                        : e;
            }
            freeSlots.push(slot);
        }
        if (lost != null) {
            throw new BrokerException(
                    Errors.ROLLED_BACK, lost.getMessage() + " The transaction was rolled back. Run it again.");
        }
        return result;
    }

    private boolean committed(Request.Outcome question, Channel old, BrokerException lost) {
        while (true) {
            try {
                Channel next = connector.awaitPatiently();
                if (!next.welcome.instance().equals(old.welcome.instance())) {
                    throw new BrokerException(Errors.UNAVAILABLE, "Another broker answers now.");
                }
                return Port.join(ask(next, question));
            } catch (BrokerException e) {
                if (e.number() != Errors.CONNECTION_LOST) {
                    throw new BrokerException(
                            Errors.OUTCOME_UNKNOWN,
                            lost.getMessage() + " The commit may or may not have taken effect. " + e.getMessage());
                }
                LOG.debug("The connection was lost again before the outcome of a commit was known.", e);
            }
        }
    }

    private byte[] run(Channel channel, String database, byte[] text, ClientFrame.@Nullable Deployment deployment) {
        Limits.check(
                deployment == null ? "The script" : deployment.origin(),
                text.length,
                Limits.SCRIPT_SIZE,
                "bytes",
                Errors.LIMIT);
        long id = channel.newId();
        CompletableFuture<byte[]> answer;
        synchronized (scripts) {
            int at = 0;
            for (; at + Limits.PIECE_BYTES < text.length; at += Limits.PIECE_BYTES) {
                channel.post(
                        new ClientFrame.Run(
                                0, database, Arrays.copyOfRange(text, at, at + Limits.PIECE_BYTES), false, null),
                        true);
            }
            answer = channel.ask(
                    id, new ClientFrame.Run(id, database, Arrays.copyOfRange(text, at, text.length), true, deployment));
        }
        return Port.join(answer);
    }

    private static byte[] exchange(Channel channel, LongFunction<ClientFrame> frame) {
        long id = channel.newId();
        return Port.join(channel.ask(id, frame.apply(id)));
    }

    private static <R> CompletableFuture<R> ask(Channel channel, Request<R> request) {
        long id = channel.newId();
        return channel.ask(
                id,
                new ClientFrame.Ask(id, request),
                bytes -> ClientCodec.decodeResult(request, bytes),
                request instanceof Request.AwaitRecall);
    }
}
