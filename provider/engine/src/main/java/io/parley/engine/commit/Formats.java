package io.parley.engine.commit;

import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.PoisonAction;
import io.parley.protocol.catalog.PoisonHandling;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;

/** Keeps a cluster from writing records that one of its nodes could not read, and migrates once all can. */
public final class Formats {
    private static final PoisonHandling OLD_DEFAULT = PoisonHandling.DEFAULT.with(PoisonAction.DISABLE);
    private static final PoisonHandling OLD_JMS_DEFAULT = PoisonHandling.DEFAULT.with(PoisonAction.PARK);

    private final Host host;
    private final State state;
    private final Recorder recorder;
    private final DefinitionEffects effects;

    public Formats(Host host, State state, Recorder recorder, DefinitionEffects effects) {
        this.host = host;
        this.state = state;
        this.recorder = recorder;
        this.effects = effects;
    }

    /** The history remembers it, so that a node that is down later holds nothing up. */
    public boolean raise() {
        if (state.format < Change.FORMAT && host.readableFormat() >= Change.FORMAT) {
            recorder.emit(new Change.FormatRaised(Change.FORMAT));
            state.catalog.everywhere(Kind.QUEUE).forEach(this::migrate);
        }
        return state.format >= Change.FORMAT;
    }

    public void require(String what) {
        if (!raise()) {
            throw new BrokerException(
                    Errors.OLD_NODE,
                    what + " needs format " + Change.FORMAT
                            + ", and a node of the cluster has not shown that it reads that. Upgrade and start every node.");
        }
    }

    /** A definition as it can be stored now. In format 1, a choice must differ from the default that it looks like. */
    public Definition storable(Definition definition) {
        if (state.format >= Change.FORMAT || !(definition instanceof Definition.Queue queue)) {
            return definition;
        }
        PoisonHandling wanted = queue.poison();
        PoisonHandling stored = wanted;
        if (wanted.action() == PoisonAction.DEFAULT) {
            stored = wanted.with(PoisonAction.DISABLE);
        } else if (wanted.equals(PoisonHandling.RETRY)) {
            stored = OLD_JMS_DEFAULT;
        } else if (wanted.equals(OLD_DEFAULT)) {
            stored = new PoisonHandling(PoisonAction.DISABLE, 5, wanted.retryDelayMillis());
        } else if (wanted.equals(OLD_JMS_DEFAULT)) {
            stored = new PoisonHandling(PoisonAction.PARK, wanted.maxAttempts(), wanted.retryDelayMillis() + 1);
        } else if (wanted.action() == PoisonAction.RETRY || wanted.action() == PoisonAction.DEAD_LETTER) {
            require("ACTION = " + wanted.action());
        }
        return queue.with(queue.enabled(), stored);
    }

    /** Queues with the defaults of format 1 get today's. */
    private void migrate(Entry entry) {
        Definition.Queue queue = (Definition.Queue) entry.definition();
        Definition deployed = entry.deployed();
        PoisonHandling next;
        if (queue.poison().equals(OLD_DEFAULT)) {
            next = PoisonHandling.DEFAULT;
            // A file that asks for DISABLE then differs from this, and so sets it again.
            if (deployed instanceof Definition.Queue file && file.poison().equals(OLD_DEFAULT)) {
                deployed = file.with(file.enabled(), next);
            }
        } else if (queue.poison().equals(OLD_JMS_DEFAULT) && deployed == null) {
            next = PoisonHandling.RETRY;
        } else {
            return;
        }
        recorder.emit(new Change.Defined(new Entry(
                entry.database(),
                entry.id(),
                queue.with(queue.enabled(), next),
                deployed,
                entry.createdMillis(),
                entry.modifiedMillis())));
        effects.redefined(state.queue(entry.database(), Kind.QUEUE.key(queue.name())));
    }
}
