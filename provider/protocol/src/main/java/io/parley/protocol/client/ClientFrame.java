package io.parley.protocol.client;

import io.parley.protocol.Output;
import io.parley.protocol.Request;
import io.parley.protocol.codec.Tag;
import io.parley.protocol.error.Limits;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One unit of the client protocol. A client's frames take effect in order; those with id 0 get no answer. */
public sealed interface ClientFrame {
    /** The largest frame that a client may send: a piece, and room for what goes with it. */
    int MAX_BYTES = 2 * Limits.PIECE_BYTES;

    /**
     * The client's first frame. Its id stays the same when the client reconnects, so the broker can end the old
     * connection.
     */
    @Tag(1)
    record Hello(
            UUID client, @Nullable String user, @Nullable String password) implements ClientFrame {
        @Override
        public String toString() {
            return "Hello from " + user;
        }
    }

    /** The login is accepted. Either side gives the other up after {@code timeoutMillis} of silence. */
    @Tag(2)
    record Welcome(
            UUID instance,
            long stamp,
            int heartbeatMillis,
            int timeoutMillis,
            @Nullable String proof) implements ClientFrame {}

    /** A request. */
    @Tag(3)
    record Ask(long id, Request<?> request) implements ClientFrame {}

    /** Asks for one piece of a row. */
    @Tag(4)
    record Read(long id, String database, UUID subqueue, long order, int piece) implements ClientFrame {}

    /** Asks for a group's state. */
    @Tag(5)
    record ReadState(long id, long transaction, String database, UUID group) implements ClientFrame {}

    /** A variable of a definitions file, which the client resolves. */
    record Variable(String name, String value) {}

    /** A piece of a script. The last one runs it: as an encoded {@code Execution}, or as a definitions file. */
    @Tag(6)
    record Run(
            long id,
            String database,
            byte[] piece,
            boolean last,
            @Nullable Deployment deployment) implements ClientFrame {}

    /** What a definitions file needs besides its bytes. */
    record Deployment(String origin, List<Variable> variables) {}

    /** Asks for more of a session's output. */
    @Tag(9)
    record Fetch(long id, UUID session) implements ClientFrame {}

    /** Cancels a session's script. */
    @Tag(10)
    record Stop(UUID session) implements ClientFrame {}

    /** The answer to a script, or to a fetch. */
    record Outputs(List<Output> outputs) {}

    /** A request's result, a piece, or nothing. */
    @Tag(7)
    record Answer(long id, byte[] result) implements ClientFrame {}

    /** An error; with id 0, the refusal of a login. */
    @Tag(8)
    record Refusal(long id, int number, String message) implements ClientFrame {}
}
