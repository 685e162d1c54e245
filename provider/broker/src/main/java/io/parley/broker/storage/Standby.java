package io.parley.broker.storage;

import io.parley.cluster.RaftLog;
import io.parley.engine.Engine;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.log.Batches;
import io.parley.store.Store;
import java.io.IOException;

/** A follower: an engine that only applies the leader's records, so that it can take checkpoints of its own. */
public final class Standby implements RaftLog.Listener {
    private final Store store;
    private final RaftLog log;
    private final Engine engine;

    public Standby(Store store, RaftLog log) throws IOException {
        this.store = store;
        this.log = log;
        engine = new Engine(new StandbyHost(store.bodies()), EngineSettings.DEFAULTS, 1);
        log.listen(this);
        store.recover(chunk -> engine.recover(Batches.decode(chunk)));
    }

    /** False if there was nothing to do. */
    public boolean step() throws IOException {
        boolean moved = log.follow();
        store.bodies().spill();
        if (store.checkpointDue()) {
            store.beginCheckpoint().publish(store.position(), Batches.chunks(engine.snapshot()));
        }
        return moved;
    }

    @Override
    public void freed(long body) {
        store.bodies().free(body);
    }

    @Override
    public void restarted() {
        store.bodies().keepOnly(engine::holdsBody);
    }
}
