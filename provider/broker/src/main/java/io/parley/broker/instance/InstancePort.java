package io.parley.broker.instance;

import io.parley.engine.host.Caller;
import io.parley.protocol.Delivery;
import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The port of an instance's own readers and relays. It ends with that run of the broker, as they do. */
final class InstancePort implements Port {
    private final Instance instance;

    InstancePort(Instance instance) {
        this.instance = instance;
    }

    @Override
    public <R> CompletableFuture<R> submit(Request<R> request) {
        return instance.submit(Caller.LOCAL, request);
    }

    @Override
    public byte[] read(String database, Delivery delivery, int piece) {
        return instance.read(delivery.pieces().get(piece));
    }

    @Override
    public byte[] read(Request.GetGroupState request) {
        return instance.read(call(request));
    }

    @Override
    public void execute(Execution execution, Consumer<Output> listener) {
        instance.sessions().admit(Caller.LOCAL, execution, listener).run();
    }

    @Override
    public void cancel(UUID session) {
        instance.sessions().cancel(Caller.LOCAL, session);
    }

    @Override
    public void deploy(String database, String origin, byte[] file) {
        new Deployer(instance, Caller.LOCAL).deploy(database, origin, file, Port::variable);
    }

    @Override
    public UUID instance() {
        return instance.id();
    }

    @Override
    public long generation() {
        return 0;
    }

    @Override
    public Port share() {
        return this;
    }

    @Override
    public void close() {
        // It holds nothing of its own.
    }
}
