package io.parley.engine;

import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.Kind;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import io.parley.engine.log.Change;
import io.parley.engine.port.Request;
import io.parley.engine.port.TraceEvent;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One instance's rules. Each call is a turn: a command and the time go in, and records and outputs come out. Outputs
 * wait until {@link #durable} covers the records that they rest on.
 *
 * <p>Not thread-safe: one writer at a time. Any exception from it is a bug, after which it must be thrown away and
 * recovered from the log.
 */
public final class Engine {
    private final Core core;

    /** @param firstTransaction above any number that an earlier run gave a client */
    public Engine(Host host, Settings settings, long firstTransaction) {
        core = new Core(host, settings, firstTransaction);
    }

    /** Applies one stored batch or snapshot chunk, before {@link #start}. */
    public void recover(List<Change> changes) {
        changes.forEach(core.applier::apply);
        core.agenda.forget();
        core.state.bodies.sweep();
    }

    /** Ends recovery: creates a new instance, or takes up what an old one left. */
    public void start(long nowMillis) {
        core.ledger.durable(core.state.stamp);
        turn(nowMillis, () -> {
            core.definer.bootstrap();
            core.history.start();
            core.formats.raise();
            core.startedMillis = nowMillis;
            core.joins.start();
            core.state.bodies.recovered();
            core.bodies.dropUnlogged();
            core.claims.dropLeftovers();
            core.deliveries.start();
            core.state.groups.values().forEach(core.agenda::touch);
            core.state.endpoints.values().forEach(core.agenda::touch);
            core.transportCatalog.changed();
            core.links.keepRoutes();
        });
    }

    /** Call before a clean close, so that the next start takes no message for delivered that was not. */
    public void stop(long nowMillis) {
        turn(nowMillis, core.deliveries::stop);
    }

    /** A piece of content has failed its checksum. */
    public void damaged(long nowMillis, long piece, String finding) {
        turn(nowMillis, () -> core.damage.found(piece, finding));
    }

    public UUID instance() {
        return core.state.instance;
    }

    /** Whether anything refers to a body. After recovery, the others belonged to transactions that never committed. */
    public boolean holdsBody(long body) {
        return core.state.bodies.holds(body);
    }

    /**
     * @param verdict for a send, the result of the check that {@link #checkFor(Request.Send)} named
     * @param matched for a send to a topic, those of its {@link #selectors} that match
     */
    public <R> void submit(
            long nowMillis,
            Caller caller,
            Request<R> request,
            @Nullable Verdict verdict,
            Set<Selector> matched,
            Reply<R> reply) {
        turn(nowMillis, () -> core.waiters.run(new Waiter<>(request, verdict, matched, reply, caller, core)));
    }

    /** The check that a target in this instance will make, so that the sender's thread can make it beforehand. */
    public @Nullable Check checkFor(Request.Send send) {
        return core.admission.checkFor(send);
    }

    /** The selectors of a topic's subscriptions, for the sender's thread to judge. */
    public List<Selector> selectors(String database, String topic) {
        return core.topics.selectors(Kind.DATABASE.key(database), topic);
    }

    /** The check that this message will need when it arrives. */
    public @Nullable Check checkFor(Frame.Transfer transfer) {
        return transfer.fragments() == 0 ? core.admission.checkFor(transfer) : null;
    }

    /** Whether a packet only passes through. */
    public boolean relays(long link, Packet packet) {
        return core.forwarder.relays(link, packet.circuit());
    }

    /** What a sealed packet can be opened with, if anything. */
    public @Nullable Opening openingOf(Packet packet) {
        return core.secrecy.openingOf(packet);
    }

    public void checked(long nowMillis, long body, Verdict verdict) {
        turn(nowMillis, () -> {
            core.transmitter.checked(body, verdict);
            core.assemblies.checked(body);
        });
    }

    public void selected(long nowMillis, long question, BitSet matches) {
        turn(nowMillis, () -> core.selections.answered(question, matches));
    }

    /** @param address what was dialled; null if the peer dialled
     * @param login who the peer has proved to be
     */
    public void linkUp(long nowMillis, long link, @Nullable String address, String login) {
        turn(nowMillis, () -> core.links.connected(link, address, login));
    }

    public void linkDown(long nowMillis, long link, String reason) {
        turn(nowMillis, () -> core.links.disconnected(link, reason));
    }

    public void dialFailed(long nowMillis, String address, String reason) {
        turn(nowMillis, () -> core.links.dialFailed(address, reason));
    }

    /** @param secret what a sealed packet was opened with; null if that failed */
    public void received(long nowMillis, long link, Packet packet, @Nullable Verdict verdict, @Nullable String secret) {
        turn(nowMillis, () -> core.switchboard.received(link, packet, verdict, secret));
    }

    /** An event that the host has seen. */
    public void report(long nowMillis, TraceEvent.Kind kind, String subclass, String text) {
        turn(nowMillis, () -> core.trace.rare(kind, subclass, "", text));
    }

    /** Lets time pass. Call it by {@link #nextDeadlineMillis}. */
    public void tick(long nowMillis) {
        turn(nowMillis, () -> core.alarms.ring(nowMillis));
    }

    public long nextDeadlineMillis() {
        return core.alarms.nextMillis();
    }

    /** Whether anything waits for the records gathered so far. */
    public boolean needsSync() {
        return core.ledger.needsSync();
    }

    /** How many answers and frames wait for a sync. */
    public int heldOutputs() {
        return core.ledger.heldOutputs();
    }

    /** The size of the bodies among the records gathered so far. */
    public long gatheredBytes() {
        return core.ledger.gatheredBytes();
    }

    public Batch takeBatch() {
        return core.ledger.take();
    }

    /** Releases the outputs that rest on records up to this stamp. */
    public void durable(long stamp) {
        core.ledger.durable(stamp);
    }

    /** The records that rebuild today's state. Taking it copies references and arrays; any thread may then read it. */
    public Iterator<Change> snapshot() {
        return Snapshot.of(core.state, core.deliveries.records());
    }

    private void turn(long nowMillis, Runnable command) {
        core.nowMillis = nowMillis;
        core.turn++;
        core.transmitter.newTurn();
        command.run();
        core.agenda.settle();
        core.state.bodies.sweep();
        core.shares.prune();
        core.retirement.tendPressure();
    }
}
