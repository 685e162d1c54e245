package io.parley.broker.storage;

import io.parley.cluster.RaftLog;
import io.parley.cluster.Replica;
import io.parley.engine.Engine;
import io.parley.engine.host.Batch;
import io.parley.protocol.Health;
import io.parley.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The leader's storage: what it appends, a majority has synced. */
public final class ClusterStorage extends DiskStorage {
    private final Replica replica;
    private final RaftLog log;
    private final Set<Long> damagedBefore;
    private final Set<Long> damagedNow = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String damage;
    private volatile int format = 1;
    /** Guarded by the writer's lock. */
    private final List<Long> freed = new ArrayList<>();

    public ClusterStorage(Store store, Replica replica, RaftLog log, Set<Long> damagedBefore) {
        super(store);
        this.damagedBefore = damagedBefore;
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

    /** If the lead comes back with the message still there, the others could not read it either. */
    @Override
    public boolean hasOtherCopy(long piece, String finding) {
        if (replica.members().size() > 1 && damagedBefore.add(piece)) {
            damagedNow.add(piece);
            damage = finding + " Stop this node, empty its directory and start it again.";
        }
        return damagedNow.contains(piece);
    }

    /** Why another node should lead, or null. */
    public @Nullable String whyUnfit() {
        return damage != null ? damage : lowOnSpace() ? "This node's disk is nearly full." : fault();
    }

    /** Asks the other nodes, which takes time. */
    public void surveyFormats() {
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
