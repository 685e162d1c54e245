package io.parley.cluster;

import static java.util.Objects.requireNonNullElse;

import io.parley.store.Log;
import io.parley.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.util.SizeInBytes;

/** Reads the Raft log of a node that may be running, for a backup. Its last entries may never be committed. */
public final class LogFiles {
    private LogFiles() {}

    /** The folder with the node's latest checkpoint, whose files never change; or else its own, which then has none. */
    public static Path checkpoint(Path dir) throws IOException {
        Snapshots snapshots = new Snapshots(dir);
        snapshots.load();
        return requireNonNullElse(snapshots.newest(), dir);
    }

    /** Feeds the batches after a checkpoint. Fails if the node has dropped some meanwhile. */
    public static void read(Path dir, Log.Point after, Consumer<byte[]> batches) throws IOException {
        Chain chain = new Chain(after);
        AtomicLong next = new AtomicLong(after.equals(Log.Point.ORIGIN) ? 0 : after.position() + 1);
        Consumer<LogEntryProto> reader = entry -> {
            if (next.compareAndSet(entry.getIndex(), entry.getIndex() + 1) && entry.hasStateMachineLogEntry()) {
                Part part = Machine.partOf(entry);
                byte[] whole = chain.accept(entry.getIndex(), part);
                if (whole != null && part.kind() == Part.BATCH) {
                    batches.accept(RaftLog.batchOf(whole));
                }
            }
        };
        long wanted = segments(dir).stream().mapToLong(LogFiles::startOf).max().orElse(0);
        for (long start = -1; start < wanted; ) {
            LogSegmentPath segment = segments(dir).stream()
                    .filter(each -> startOf(each) <= next.get())
                    .max(Comparator.comparingLong(LogFiles::startOf))
                    .orElse(null);
            if (segment == null && segments(dir).isEmpty()) {
                return;
            }
            if (segment == null || startOf(segment) == start) {
                throw new StoreException(
                        "The Raft log in " + dir + " no longer has entry " + next + ". Run the backup again.");
            }
            try {
                LogSegment.readSegmentFile(
                        segment.getPath().toFile(),
                        segment.getStartEnd(),
                        SizeInBytes.valueOf("4MB"),
                        RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                        null,
                        reader);
                start = startOf(segment);
            } catch (IOException e) {
                // An open segment is renamed when it is full.
                if (Files.exists(segment.getPath())) {
                    throw new StoreException(
                            segment.getPath() + " cannot be read: " + e.getMessage() + ". Run the backup again.", e);
                }
            }
        }
    }

    private static List<LogSegmentPath> segments(Path dir) throws IOException {
        try (Stream<Path> files = Files.list(Replica.storageOf(dir).resolve("current"))) {
            return files.map(LogSegmentPath::matchLogSegment)
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    /** Its name is {@code log_START-END} or {@code log_inprogress_START}. */
    private static long startOf(LogSegmentPath segment) {
        return Long.parseLong(segment.getPath().getFileName().toString().replaceAll("^\\D+|-.*", ""));
    }
}
