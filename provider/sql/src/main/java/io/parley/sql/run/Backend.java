package io.parley.sql.run;

import io.parley.protocol.Request;
import io.parley.protocol.catalog.Statement;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.view.Sources;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a session needs of its broker. All of it runs with the rights of the session's login. */
public interface Backend extends DefinitionScript.Hasher {
    <R> CompletableFuture<R> submit(Request<R> request);

    /** A piece of stored content; null if it has gone. */
    byte @Nullable [] peek(long piece);

    /** Does what the engine cannot: compiles schemas, and works with keys and files. */
    Statement prepare(Statement statement, String database, long transaction);

    /** Fails if a committed definition cannot take effect, as when an endpoint's port is in use. Returns what else its author should know. */
    List<String> confirm(Statement statement, String database);

    /** Returns how many messages it listed, or acted on. */
    long operate(MessageStatement statement, MessageStatement.Runner runner);

    List<Sources.SessionRow> sessions();

    List<Sources.ForwardedRow> forwarded();
}
