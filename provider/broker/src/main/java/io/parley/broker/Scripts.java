package io.parley.broker;

import io.parley.engine.Caller;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.KeyStatement;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.sql.Script;
import io.parley.sql.Step;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs definition statements for a caller. Parsing, hashing and compiling schemas happen on the calling thread. */
final class Scripts {
    private final Instance instance;
    private final Caller caller;

    Scripts(Instance instance, Caller caller) {
        this.instance = instance;
        this.caller = caller;
    }

    void execute(long transaction, String database, String origin, String statements) {
        for (Step step : Script.parse(origin, statements, database, instance.passwords())) {
            if (transaction == Request.NO_TRANSACTION) {
                runAlone(List.of(step), false);
                reportEndpoint(step);
            } else {
                run(step, transaction, false, false);
            }
        }
    }

    void deploy(String database, String origin, byte[] file, Function<String, @Nullable String> variables) {
        runAlone(Script.parseDeployed(origin, file, database, variables, instance.passwords()), true);
    }

    private void runAlone(List<Step> steps, boolean deployed) {
        long transaction = call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            steps.forEach(step -> run(step, transaction, true, deployed));
        } catch (RuntimeException e) {
            instance.tell(caller, new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        call(new Request.Commit(transaction));
    }

    private void run(Step step, long transaction, boolean alone, boolean deployed) {
        try {
            checkSchemas(step.statement(), step.database(), transaction);
            Statement statement = step.statement() instanceof Statement.Keyed keyed
                    ? resolve(keyed.statement(), step.database(), transaction, deployed)
                    : step.statement();
            call(new Request.Define(transaction, step.database(), statement, alone));
        } catch (BrokerException e) {
            throw step.position().error(e.number(), e.getMessage());
        }
    }

    private Statement resolve(KeyStatement statement, String database, long transaction, boolean deployed) {
        // The broker's files are the instance's business, not one database's.
        call(new Request.RequireControl(KeyStatements.usesFiles(statement) ? null : database));
        return instance.keys()
                .resolve(statement, kind -> call(new Request.ListDefinitions(transaction, database, kind)), deployed);
    }

    private void reportEndpoint(Step step) {
        Kind kind = step.statement() instanceof Statement.Create create
                ? create.definition().kind()
                : step.statement() instanceof Statement.Alter alter ? alter.kind() : null;
        String failure = kind == Kind.ENDPOINT ? instance.awaitEndpoint() : null;
        if (failure != null) {
            throw step.position()
                    .error(Errors.PORT_IN_USE, failure + " The endpoint is defined, and tries again every second.");
        }
    }

    private void checkSchemas(Statement statement, String database, long transaction) {
        Definition result = null;
        if (statement instanceof Statement.Once once) {
            checkSchemas(once.statement(), database, transaction);
        } else if (statement instanceof Statement.Create create) {
            result = create.definition();
        } else if (statement instanceof Statement.Deploy deploy) {
            result = deploy.definition();
        } else if (statement instanceof Statement.Alter alter && alter.kind() == Kind.SCHEMA_COLLECTION) {
            call(new Request.RequireControl(database));
            result = call(new Request.ListDefinitions(transaction, database, alter.kind())).stream()
                    .filter(each ->
                            alter.kind().key(each.name()).equals(alter.kind().key(alter.name())))
                    .findFirst()
                    .map(alter.change())
                    .orElse(null);
        }
        if (result instanceof Definition.SchemaCollection collection) {
            instance.validator().compile(collection.name(), collection.texts());
        }
    }

    private <R> R call(Request<R> request) {
        return Port.join(instance.submit(caller, request));
    }
}
