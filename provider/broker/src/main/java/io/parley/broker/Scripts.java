package io.parley.broker;

import io.parley.engine.Caller;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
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
                runAlone(List.of(step));
            } else {
                run(step, transaction, false);
            }
        }
    }

    void deploy(String database, String origin, byte[] file, Function<String, @Nullable String> variables) {
        runAlone(Script.parseDeployed(origin, file, database, variables, instance.passwords()));
    }

    private void runAlone(List<Step> steps) {
        long transaction = call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            steps.forEach(step -> run(step, transaction, true));
        } catch (RuntimeException e) {
            instance.tell(caller, new Request.Rollback(transaction, Request.Blame.UNSEEN));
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
