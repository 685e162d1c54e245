package io.parley.broker;

import io.parley.engine.Caller;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Request;
import io.parley.sql.Script;
import io.parley.sql.Step;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a caller's definitions file, all or nothing. */
final class Deployer {
    private final Instance instance;
    private final Caller caller;
    private final ScriptBackend backend;

    Deployer(Instance instance, Caller caller) {
        this.instance = instance;
        this.caller = caller;
        this.backend = new ScriptBackend(instance, caller);
    }

    void deploy(String database, String origin, byte[] file, Function<String, @Nullable String> variables) {
        List<Step> steps = Script.parseDeployed(origin, file, database, variables, new Script.Hasher() {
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
            steps.forEach(step -> deploy(step, transaction));
        } catch (RuntimeException e) {
            instance.tell(caller, new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        backend.call(new Request.Commit(transaction));
    }

    private void deploy(Step step, long transaction) {
        try {
            backend.call(new Request.Define(
                    transaction,
                    step.database(),
                    backend.prepare(step.statement(), step.database(), transaction, true),
                    true));
        } catch (BrokerException e) {
            throw step.position().error(e.number(), e.getMessage());
        }
    }
}
