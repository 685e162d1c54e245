package io.parley.protocol;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A client's way to a broker. Thread-safe. Failures are {@link BrokerException}s. */
public interface Port extends AutoCloseable {
    /**
     * Submits a request. Those from one thread take effect in order. The answer comes once all that it depends on is
     * durable.
     */
    <R> CompletableFuture<R> submit(Request<R> request);

    /** A piece of a message's encoded {@link Content}. It stays readable while the caller's transaction has it. */
    byte[] read(String database, Delivery delivery, int piece);

    /** Locks a group and reads its state, as encoded {@link Content}; no bytes if it has none. */
    byte[] read(Request.GetGroupState request);

    /** Runs a script, and hands on its output as that comes. The last is always {@link Output.Ended}. */
    void execute(Execution execution, Consumer<Output> listener);

    /** Ends the script that a session is running, if any. */
    void cancel(UUID session);

    /** Runs a script, and throws its first error. */
    default List<Output> execute(Execution execution) {
        List<Output> outputs = new ArrayList<>();
        execute(execution, outputs::add);
        outputs.removeIf(Output.Confirm.class::isInstance);
        for (Output output : outputs) {
            if (output instanceof Output.Failure failure) {
                throw new BrokerException(failure.number(), failure.message());
            }
        }
        return outputs;
    }

    /** Applies a definitions file, all or nothing, so that applying it again does no harm. */
    void deploy(String database, String origin, byte[] file);

    /** Tells brokers apart: equal for all ports to one instance. */
    UUID instance();

    /** Changes whenever open transactions are lost: with a connection, or in a restart. */
    long generation();

    /** Like {@link #share}, with the rights of a login. A port over the network has had its login from the start. */
    default Port shareAs(String user, @Nullable String password) {
        return share();
    }

    /** A port to a broker in this process with the rights of a login. It needs no closing. */
    default Port as(String user, String password) {
        throw new BrokerException(
                Errors.UNSUPPORTED, "Only the broker's own process can check a login for somebody else.");
    }

    /** The same rights, for somebody whom the views and the audit show at this address. It needs no closing. */
    default Port from(String host) {
        return this;
    }

    /** What the broker's own process has at hand. */
    interface Home {
        Path directory();

        /** TLS with the key in a PKCS #12 file. If there is no such file, a self-signed one is made. */
        SSLContext tls(Path keyStore, String password);
    }

    /** Null for a broker that is elsewhere, or in memory. */
    default @Nullable Home home() {
        return null;
    }

    /** Returns when requests have a way to the broker, or fails if that takes too long. */
    default void awaitConnection() {}

    /** Has calls fail at once when the connection has been lost for this long. A commit still waits for its outcome. */
    default void failFastAfter(long outageMillis) {}

    /** Has a listener told, on a thread of the port's, of failures that no call reports. */
    default void onFailure(Consumer<BrokerException> listener) {}

    /** Whether it will never work again, as after a refused login. */
    default boolean hasEnded() {
        return false;
    }

    /** Whether two ports' XA resources may join one branch. */
    default boolean sharesBranches(Port other) {
        return instance().equals(other.instance());
    }

    /** Another port to the same broker, to be closed by itself. */
    Port share();

    @Override
    void close();

    /** Asks and waits. An interrupt is kept for later, since the request may already have taken effect. */
    default <R> R call(Request<R> request) {
        awaitConnection();
        return join(submit(request));
    }

    /** Asks without waiting, for a request that matters only while the broker is running. */
    @SuppressWarnings("FutureReturnValueIgnored")
    default void tell(Request<?> request) {
        submit(request);
    }

    /** Submits a request that may travel with the next one, unless its answer is waited for first. */
    default <R> CompletableFuture<R> submitLazily(Request<R> request) {
        return submit(request);
    }

    /** The value of a definitions file's variable in this process. */
    static @Nullable String variable(String name) {
        return System.getProperty(name, System.getenv(name));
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
