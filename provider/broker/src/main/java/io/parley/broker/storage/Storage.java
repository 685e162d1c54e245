package io.parley.broker.storage;

import io.parley.engine.Engine;
import io.parley.engine.log.Change;
import io.parley.protocol.Health;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where an instance keeps its records and bodies. */
public interface Storage extends AutoCloseable {
    /** Feeds the engine all that was stored. */
    void recover(Engine engine) throws IOException;

    /** Starts to make the writer's records durable. */
    void start(Writer writer);

    void put(long body, byte[] content);

    void free(long body);

    /** Null if the body has been freed. */
    byte @Nullable [] read(long body) throws IOException;

    /** Whether a read would not touch the disk. */
    default boolean isCached(long body) {
        return true;
    }

    boolean lowOnSpace();

    /** How much more it takes before it is low on space. */
    default long freeBytes() {
        return Long.MAX_VALUE;
    }

    /** Why bodies or checkpoints cannot be written just now, or null. */
    default @Nullable String fault() {
        return null;
    }

    /** How long the write to the log that is in progress has taken, or 0. */
    default long writingNanos() {
        return 0;
    }

    /** May touch the disk. */
    default Health.Disk disk() {
        return Health.Disk.NONE;
    }

    /** Has the other nodes of a cluster take the instance's key files. */
    default void shareKeys() throws IOException {}

    /** Completes if no other node of a cluster has taken over. */
    default CompletableFuture<?> confirm() {
        return CompletableFuture.completedFuture(true);
    }

    /** The newest format that every node is known to read. */
    default int readableFormat() {
        return Change.FORMAT;
    }

    default List<Health.Node> nodes() {
        return List.of();
    }

    /** Whether another node may have a sound copy of a damaged piece, and will be asked to take over. */
    default boolean hasOtherCopy(long piece, String finding) {
        return false;
    }

    /** Whether senders must wait for bodies to leave memory. */
    boolean isBehind();

    /** Call once the writer has stopped. */
    @Override
    void close();
}
