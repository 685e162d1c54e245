package io.parley.engine.port;

import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A client's way to a broker. Thread-safe. Failures are {@link BrokerException}s. */
public interface Port extends AutoCloseable {
    /** Asks. Requests from one thread take effect in order; the answer comes once all it rests on is durable. */
    <R> CompletableFuture<R> submit(Request<R> request);

    /** The content of a message that the caller's open transaction has received. */
    Content read(long body);

    /**
     * Runs definition statements, in the given transaction or else each in its own.
     *
     * @param origin names the text in errors
     */
    void execute(long transaction, String database, String origin, String statements);

    /** Applies a definitions file, all or nothing, so that applying it again does no harm. */
    void deploy(String database, String origin, byte[] file);

    /** Tells brokers apart: equal for all ports to one instance. */
    UUID instance();

    /** Another port to the same broker, to be closed by itself. */
    Port share();

    @Override
    void close();

    /** Asks and waits. An interrupt is kept for later, since the request may already have taken effect. */
    default <R> R call(Request<R> request) {
        return join(submit(request));
    }

    /** Asks without waiting, for a request that matters only while the broker is running. */
    @SuppressWarnings("FutureReturnValueIgnored")
    default void tell(Request<Request.Done> request) {
        submit(request);
    }

    static <R> R join(CompletableFuture<R> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof BrokerException refusal
                    ? new BrokerException(refusal.number(), refusal.getMessage(), refusal.getCause())
                    : e;
        }
    }
}
