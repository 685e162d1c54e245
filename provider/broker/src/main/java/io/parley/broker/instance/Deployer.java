package io.parley.broker.instance;

import io.parley.engine.host.Caller;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.definition.Step;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a caller's definitions file, all or nothing. */
public final class Deployer {
    private final Instance instance;
    private final Caller caller;
    private final ScriptBackend backend;

    public Deployer(Instance instance, Caller caller) {
        this.instance = instance;
        this.caller = caller;
        this.backend = new ScriptBackend(instance, caller);
    }

    public void deploy(String database, String origin, byte[] file, Function<String, @Nullable String> variables) {
        List<Step> steps =
                DefinitionScript.parseDeployed(origin, file, database, variables, new DefinitionScript.Hasher() {
                    @Override
                    public String hash(String login, String password) {
                        return instance.passwords().hash(login, password);
                    }

                    @Override
                    public String encrypt(String password) {
                        return instance.sources().encrypt(password);
                    }
                });
        long transaction = backend.call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            Set<String> own = steps.stream()
                    .flatMap(step -> step.statement() instanceof Statement.Deploy deploy
                                    && deploy.definition() instanceof Definition.Database made
                            ? Stream.of(Kind.DATABASE.key(made.name()))
                            : Stream.empty())
                    .collect(Collectors.toSet());
            steps.forEach(step -> deploy(step, transaction, own.contains(Kind.DATABASE.key(step.database()))));
        } catch (RuntimeException e) {
            instance.tell(caller, new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        backend.call(new Request.Commit(transaction));
        // So that the application can call parley.send as soon as it starts. What goes wrong is logged.
        steps.stream()
                .filter(step -> step.statement() instanceof Statement.Deploy deploy
                        && deploy.definition() instanceof Definition.DataSource)
                .map(Step::database)
                .distinct()
                .forEach(instance.sources()::awaitOutboxes);
    }

    /** @param ownDatabase whether the file creates the step's database, which is then missing only if an operator dropped it */
    private void deploy(Step step, long transaction, boolean ownDatabase) {
        try {
            backend.call(new Request.Define(
                    transaction,
                    step.database(),
                    backend.prepare(step.statement(), step.database(), transaction, true),
                    true));
        } catch (BrokerException e) {
            if (!ownDatabase || e.number() != Errors.DATABASE_NOT_FOUND) {
                throw step.position().error(e.number(), e.getMessage());
            }
        }
    }
}
