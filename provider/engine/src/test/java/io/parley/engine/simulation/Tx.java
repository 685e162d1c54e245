package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.Branch;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.EndpointView;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.sql.definition.Step;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A transaction on a simulated node, with short forms of its requests. */
public record Tx(Node node, long id, String database, Branch branch) {
    public static DialogSpec spec(String from, String to) {
        return new DialogSpec(from, to, null, BuiltIns.DEFAULT, DialogSpec.DEFAULT_LIFETIME_SECONDS, false);
    }

    public static byte[] content(String text) {
        return Content.ofText(new byte[0], text).encode();
    }

    /** With system messages, as the RECEIVE statement has it. */
    public static Source queue(String name) {
        return new Source(name, null, null, null, true, false);
    }

    public UUID dialog(String from, String to) {
        return dialog(spec(from, to), null, null);
    }

    public UUID dialog(String from, String to, String contract) {
        return dialog(new DialogSpec(from, to, null, contract, DialogSpec.DEFAULT_LIFETIME_SECONDS, false), null, null);
    }

    public UUID dialog(DialogSpec spec, UUID relatedDialog, UUID relatedGroup) {
        return node.call(new Request.BeginDialog(id, database, spec, relatedDialog, relatedGroup))
                .handle();
    }

    public Request.Send sending(Target target, String type, String text) {
        return new Request.Send(id, database, target, type, content(text));
    }

    public Request.Send sending(UUID handle, String text) {
        return sending(new Target.ToDialogs(List.of(handle)), BuiltIns.DEFAULT, text);
    }

    public UUID send(UUID handle, String... texts) {
        Stream.of(texts).forEach(text -> node.call(sending(handle, text)));
        return handle;
    }

    public UUID sendTyped(UUID handle, String type, String text) {
        return node.call(sending(new Target.ToDialogs(List.of(handle)), type, text))
                .get(0);
    }

    public UUID sendKeyed(DialogSpec spec, String key, String text) {
        return node.call(sending(new Target.ToService(spec, key, "scope"), BuiltIns.DEFAULT, text))
                .get(0);
    }

    public void sendPlain(String queue, String key, String text) {
        node.call(sending(new Target.ToQueue(queue, key, 4, true), BuiltIns.DEFAULT, text));
    }

    public Request.Receive receiving(Source source, int max, long waitMillis) {
        return new Request.Receive(id, database, List.of(source), max, waitMillis, true, 0, source.systemMessages(), 0);
    }

    public List<Delivery> take(Source source, int max) {
        return node.call(receiving(source, max, 0)).messages();
    }

    public List<String> receive(Source source, int max) {
        return take(source, max).stream().map(node::label).toList();
    }

    public List<String> receive(String queue) {
        return receive(queue(queue), Integer.MAX_VALUE);
    }

    /** As a JMS consumer does: one message, and the broker answers system messages. */
    public List<String> consume(String queue) {
        return receive(new Source(queue, null, null, null, false, false), 1);
    }

    /** As a JMS producer answers to a received JMSReplyTo. */
    public void reply(Target target, String text) {
        node.call(new Request.Send(
                id, database, target, BuiltIns.DEFAULT, content(text), List.of(), 0, 0, false, false, true));
    }

    public UUID getGroup(String queue) {
        return node.call(receiving(queue(queue), 0, 0)).group();
    }

    public EndpointView describe(UUID handle) {
        return node.call(new Request.Describe(id, database, handle));
    }

    public void end(UUID handle) {
        node.call(new Request.End(id, database, handle, null, false));
    }

    public void endWithError(UUID handle, int code) {
        node.call(new Request.End(id, database, handle, new ErrorBody(code, "it <failed> & more"), false));
    }

    public void cleanUp(UUID handle) {
        node.call(new Request.End(id, database, handle, null, true));
    }

    public void move(UUID handle, UUID group) {
        node.call(new Request.Move(id, database, handle, group));
    }

    public void timer(UUID handle, long timeoutMillis) {
        node.call(new Request.StartTimer(id, database, handle, timeoutMillis));
    }

    public String state(UUID group) {
        return node.text(node.call(new Request.GetGroupState(id, database, group)));
    }

    public void setState(UUID group, String text) {
        node.call(new Request.SetGroupState(id, database, group, text.isEmpty() ? new byte[0] : content(text)));
    }

    public void mend(UUID group, Request.Remedy remedy) {
        node.call(new Request.Mend(id, database, group, remedy));
    }

    public void save(String name) {
        node.call(new Request.Save(id, name));
    }

    public void rollbackTo(String name) {
        node.call(new Request.RollbackTo(id, name));
    }

    public void execute(String statements) {
        define(Node.parse(statements, database), false);
    }

    public void define(List<Step> steps, boolean alone) {
        steps.forEach(step -> node.call(new Request.Define(
                id,
                step.database(),
                node.keys.resolve(
                        step.statement(), kind -> node.call(new Request.ListDefinitions(id, step.database(), kind))),
                alone)));
    }

    public Tx prepare() {
        assertThat(node.call(new Request.XaPrepare(branch))).isTrue();
        return this;
    }

    /** An XA transaction must have been prepared. */
    public void commit() {
        node.call(branch == null ? new Request.Commit(id) : new Request.XaCommit(branch, false));
        node.world.settle();
    }

    public void rollback() {
        node.call(branch == null ? new Request.Rollback(id, Request.Blame.FAILED) : new Request.XaRollback(branch));
        node.world.settle();
    }
}
