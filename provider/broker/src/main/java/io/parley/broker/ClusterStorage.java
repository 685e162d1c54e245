package io.parley.broker;

import io.parley.cluster.RaftLog;
import io.parley.cluster.Replica;
import io.parley.engine.Batch;
import io.parley.engine.Engine;
import io.parley.engine.port.Health;
import io.parley.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The leader's storage: what it appends, a majority has synced. */
final class ClusterStorage extends DiskStorage {
    private final Replica replica;
    private final RaftLog log;
    private volatile int format = 1;
    /** Guarded by the writer's lock. */
    private final List<Long> freed = new ArrayList<>();

    ClusterStorage(Store store, Replica replica, RaftLog log) {
        super(store);
        this.replica = replica;
        this.log = log;
    }

    @Override
    public void recover(Engine engine) throws IOException {
        super.recover(engine);
        freed.clear();
    }

    @Override
    public void free(long body) {
        super.free(body);
        freed.add(body);
    }

    @Override
    Batch take(Engine engine) {
        log.free(freed.stream().mapToLong(Long::longValue).toArray());
        freed.clear();
        return super.take(engine);
    }

    @Override
    public void shareKeys() throws IOException {
        log.shareKeys();
    }

    @Override
    public CompletableFuture<?> confirm() {
        return log.confirm();
    }

    @Override
    public int readableFormat() {
        return format;
    }

    /** Asks the other nodes, which takes time. */
    void surveyFormats() {
        format = replica.lowestFormat();
    }

    @Override
    public List<Health.Node> nodes() {
        return replica.members().stream()
                .map(each ->
                        new Health.Node(each.name(), each.address(), each.leads(), each.reachable(), each.lagEntries()))
                .toList();
    }
}
