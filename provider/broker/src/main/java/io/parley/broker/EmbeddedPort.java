package io.parley.broker;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Content;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.sql.Script;
import io.parley.sql.Step;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A port to a broker in this process. */
final class EmbeddedPort implements Port {
    private final Broker broker;
    private final Supplier<Port> sharer;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    EmbeddedPort(Broker broker, Supplier<Port> sharer, Runnable release) {
        this.broker = broker;
        this.sharer = sharer;
        this.release = release;
    }

    /** Works after close for as long as the broker runs: a transaction manager finishes branches of closed connections. */
    @Override
    public <R> CompletableFuture<R> submit(Request<R> request) {
        return broker.instance().submit(request);
    }

    @Override
    public Content read(long body) {
        return broker.instance().read(body);
    }

    @Override
    public void execute(long transaction, String database, String origin, String statements) {
        for (Step step : Script.parse(origin, statements, database)) {
            if (transaction == Request.NO_TRANSACTION) {
                runAlone(List.of(step));
            } else {
                run(step, transaction, false);
            }
        }
    }

    @Override
    public void deploy(String database, String origin, byte[] file) {
        runAlone(Script.parseDeployed(origin, file, database, name -> System.getProperty(name, System.getenv(name))));
    }

    @Override
    public UUID instance() {
        return broker.id();
    }

    @Override
    public Port share() {
        return sharer.get();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            release.run();
        }
    }

    private void runAlone(List<Step> steps) {
        long transaction = call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            steps.forEach(step -> run(step, transaction, true));
        } catch (RuntimeException e) {
            tell(new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        call(new Request.Commit(transaction));
    }

    private void run(Step step, long transaction, boolean alone) {
        try {
            checkSchemas(step.statement(), step.database(), transaction);
            call(new Request.Define(transaction, step.database(), step.statement(), alone));
        } catch (BrokerException e) {
            throw step.position().error(e.number(), e.getMessage());
        }
    }

    /** Compiling a schema is no work for the writer. */
    private void checkSchemas(Statement statement, String database, long transaction) {
        Definition result = null;
        if (statement instanceof Statement.Once once) {
            checkSchemas(once.statement(), database, transaction);
        } else if (statement instanceof Statement.Create create) {
            result = create.definition();
        } else if (statement instanceof Statement.Deploy deploy) {
            result = deploy.definition();
        } else if (statement instanceof Statement.Alter alter && alter.kind() == Kind.SCHEMA_COLLECTION) {
            result = call(new Request.ListDefinitions(transaction, database, alter.kind())).stream()
                    .filter(each ->
                            alter.kind().key(each.name()).equals(alter.kind().key(alter.name())))
                    .findFirst()
                    .map(alter.change())
                    .orElse(null);
        }
        if (result instanceof Definition.SchemaCollection collection) {
            broker.instance().validator().compile(collection.name(), collection.texts());
        }
    }
}
