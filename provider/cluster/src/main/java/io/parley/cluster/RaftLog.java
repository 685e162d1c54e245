package io.parley.cluster;

import com.carrotsearch.hppc.LongArrayList;
import io.parley.store.Log;
import io.parley.store.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * The store's log during one <i>spell</i>: an unbroken period in which this node is leader, or follower. A position is
 * the Raft index at which a batch ends.
 */
public final class RaftLog implements Log {
    private static final long COMMIT_SECONDS = 30;

    /** Hears what a follower needs to know besides the batches. */
    public interface Listener {
        /** The leader has freed a body, perhaps one that no record ever referred to. */
        void freed(long body);

        /** Another run of the broker begins, so no transaction is open. */
        void restarted();
    }

    private final Replica replica;
    private final RaftStateMachine machine;
    private final Path dir;
    private final boolean leads;
    private final long generation;
    private final long epoch = new SecureRandom().nextLong();
    private final LongArrayList freed = new LongArrayList();
    private volatile Point last = Point.ORIGIN;
    private PartAssembler chain = new PartAssembler(Point.ORIGIN);
    private Consumer<byte[]> batches = batch -> {};
    private @Nullable Listener listener;
    private long readIndex;
    private boolean failed;

    RaftLog(Replica replica, RaftStateMachine machine, Path dir, boolean leads) {
        this.replica = replica;
        this.machine = machine;
        this.dir = dir;
        this.leads = leads;
        this.generation = machine.generation();
    }

    public void listen(Listener next) {
        listener = next;
    }

    /**
     * A leader commits the start of its epoch before it replays, so it sees all that earlier leaders can have
     * committed.
     */
    @Override
    public void replay(Point after, Consumer<byte[]> consumer) throws IOException {
        batches = consumer;
        chain = new PartAssembler(after);
        last = after;
        readIndex = after.equals(Point.ORIGIN) ? -1 : after.position();
        if (leads) {
            readTo(await(replica.submit(BatchPart.empty(BatchPart.START, epoch))));
        }
    }

    /** Feeds a follower some of what has been committed since. False if there was nothing. */
    public boolean follow() throws IOException {
        long index = Math.min(replica.committedIndex(), readIndex + 64);
        boolean any = index > readIndex;
        readTo(index);
        return any;
    }

    /** False once a snapshot from the leader has replaced what this log goes on from. */
    public boolean isCurrent() {
        return machine.generation() == generation;
    }

    /** Has the next batch tell the followers of these bodies. On the appending thread. */
    public void free(long[] bodies) {
        freed.add(bodies);
    }

    @Override
    public long append(byte[] batch) throws IOException {
        ByteBuffer whole = ByteBuffer.allocate(Integer.BYTES + freed.size() * Long.BYTES + batch.length)
                .putInt(freed.size());
        for (int i = 0; i < freed.size(); i++) {
            whole.putLong(freed.get(i));
        }
        freed.elementsCount = 0;
        return write(BatchPart.BATCH, whole.put(batch).array());
    }

    /** Gives the other nodes this one's key files, before anything is encrypted under them. */
    public void shareKeys() throws IOException {
        write(BatchPart.KEYS, KeyFiles.read(dir));
    }

    /** Completes once a majority has shown that nobody else has led since this spell began. */
    public CompletableFuture<?> confirm() {
        return replica.submit(BatchPart.empty(BatchPart.PROBE, epoch));
    }

    @Override
    public Point last() {
        return last;
    }

    @Override
    public void dropThrough(long position) throws IOException {
        // A newer snapshot would drop what that follower is fetching, or needs next.
        TermIndex covered = leads && replica.isCatchingUp() ? null : replica.termIndex(position);
        synchronized (machine.snapshots) {
            if (covered != null && isCurrent()) {
                machine.snapshots.keep(covered);
            }
        }
    }

    @Override
    public void close() {
        // The replica outlives each spell.
    }

    static byte[] batchOf(byte[] whole) {
        return Arrays.copyOfRange(whole, Integer.BYTES + ByteBuffer.wrap(whole).getInt() * Long.BYTES, whole.length);
    }

    private long write(byte kind, byte[] whole) throws IOException {
        if (failed || !leads) {
            throw new StoreException("This node does not lead the cluster.");
        }
        failed = true;
        long index = 0;
        for (int offset = 0; offset < whole.length; offset += BatchPart.MAX_PAYLOAD_BYTES) {
            ByteBuffer payload =
                    ByteBuffer.wrap(whole, offset, Math.min(BatchPart.MAX_PAYLOAD_BYTES, whole.length - offset));
            index = await(replica.submit(new BatchPart(kind, epoch, last.position(), offset, whole.length, payload)));
        }
        failed = false;
        last = new Point(epoch, index);
        return index;
    }

    private void readTo(long index) throws IOException {
        while (readIndex < index) {
            LogEntryProto entry = replica.entry(++readIndex);
            BatchPart part = entry.hasStateMachineLogEntry() ? RaftStateMachine.partOf(entry) : null;
            byte[] whole = part == null ? null : chain.accept(readIndex, part);
            if (part != null && whole != null) {
                apply(part.kind(), whole);
                last = chain.last();
            }
        }
    }

    private void apply(byte kind, byte[] whole) throws IOException {
        if (kind == BatchPart.KEYS) {
            KeyFiles.adopt(dir, whole);
        } else if (kind == BatchPart.BATCH) {
            ByteBuffer in = ByteBuffer.wrap(whole);
            int count = in.getInt();
            batches.accept(batchOf(whole));
            for (int i = 0; i < count && listener != null; i++) {
                listener.freed(in.getLong());
            }
        } else if (listener != null) {
            listener.restarted();
        }
    }

    private static long await(CompletableFuture<Long> commit) throws StoreException {
        try {
            return commit.orTimeout(COMMIT_SECONDS, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw new StoreException(
                    "This node has lost the lead, or its majority of the cluster (" + e.getCause() + ")", e);
        }
    }
}
