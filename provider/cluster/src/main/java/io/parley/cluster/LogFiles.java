package io.parley.cluster;

import static java.util.Objects.requireNonNullElse;

import io.parley.store.DamageHandler;
import io.parley.store.Disk;
import io.parley.store.Log;
import io.parley.store.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;

/** A node's Raft log on disk, for a start, a backup or a check. */
public final class LogFiles {
    /** Holds the index of the last entry while the node is stopped cleanly. */
    private static final String CLOSED = "closed";

    private static final String QUESTION = "backup-wanted";
    private static final String ANSWER = "backup-covers";
    private static final long ANSWER_SECONDS = 30;

    private LogFiles() {}

    /** The folder with the node's latest checkpoint, whose files never change; or else its own, which then has none. */
    public static Path checkpoint(Path dir) throws IOException {
        Snapshots snapshots = new Snapshots(dir);
        snapshots.load();
        return requireNonNullElse(snapshots.newest(), dir);
    }

    public static boolean isRunning(Path dir) throws IOException {
        Path lock = Replica.storageOf(dir).resolve("in_use.lock");
        if (!Files.exists(lock)) {
            return false;
        }
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE);
                FileLock held = channel.tryLock()) {
            return held == null;
        } catch (OverlappingFileLockException e) {
            return true;
        }
    }

    /** Has a running node catch up with all that its cluster has committed, and returns the index of the last of that. */
    public static long awaitCommitted(Path dir) throws IOException {
        String question = UUID.randomUUID() + " ";
        Disk.REAL.replace(dir.resolve(QUESTION), out -> out.writeBytes(question));
        for (long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(ANSWER_SECONDS);
                System.nanoTime() - endNanos < 0;
                LockSupport.parkNanos(20_000_000)) {
            String answer = Files.exists(dir.resolve(ANSWER)) ? Files.readString(dir.resolve(ANSWER)) : "";
            if (answer.startsWith(question)) {
                return Long.parseLong(answer.substring(question.length()));
            }
        }
        Files.deleteIfExists(dir.resolve(QUESTION));
        throw new StoreException("The node on " + dir + " has not caught up with a leader within " + ANSWER_SECONDS
                + " s, so a backup could lack commits. Take it on another node, or stop this one first.");
    }

    /** The running node's side of {@link #awaitCommitted}. */
    static void answerBackup(Path dir, Replica replica) throws IOException {
        if (Files.exists(dir.resolve(QUESTION))) {
            String question = Files.readString(dir.resolve(QUESTION));
            long index = replica.catchUp();
            Files.deleteIfExists(dir.resolve(QUESTION));
            Path draft = Files.writeString(dir.resolve(ANSWER + ".tmp"), question + index);
            Files.move(draft, dir.resolve(ANSWER), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Feeds the batches after a checkpoint, up to an index. The last of a stopped node may never have been committed. */
    public static void read(Path dir, Log.Point after, long through, Consumer<byte[]> batches, DamageHandler damage)
            throws IOException {
        PartAssembler chain = new PartAssembler(after);
        AtomicLong next = new AtomicLong(after.equals(Log.Point.ORIGIN) ? 0 : after.position() + 1);
        Consumer<LogEntryProto> reader = entry -> {
            if (entry.getIndex() >= next.get() && entry.getIndex() <= through) {
                if (next.getAndSet(entry.getIndex() + 1) < entry.getIndex()) {
                    chain.skipGap();
                }
                BatchPart part = entry.hasStateMachineLogEntry() ? RaftStateMachine.partOf(entry) : null;
                byte[] whole = part == null ? null : chain.accept(entry.getIndex(), part);
                if (part != null && whole != null && part.kind() == BatchPart.BATCH) {
                    batches.accept(RaftLog.batchOf(whole));
                }
            }
        };
        for (long start = -1; next.get() <= through; ) {
            long done = start;
            // Listed anew each time, since an open segment is renamed when it is full.
            Segment segment = Segment.of(dir).stream()
                    .filter(each -> each.startIndex > done && (each.endIndex < 0 || each.endIndex >= next.get()))
                    .findFirst()
                    .orElse(null);
            if (segment == null) {
                break;
            }
            if (segment.startIndex > next.get()) {
                damage.found(StoreException.missing(
                        segment.file.resolveSibling("log_" + next + "-*"), "entry " + next + " of the Raft log"));
            }
            try {
                segment.read(reader, damage);
                start = segment.startIndex;
            } catch (NoSuchFileException renamed) {
                start = done;
            }
        }
        requireThrough(dir, next.get() - 1, through == Long.MAX_VALUE ? closedAt(dir) : through, damage);
    }

    /** Checks and repairs the log before Ratis opens it. */
    static void prepare(Path dir) throws IOException {
        if (isRunning(dir)) {
            throw new StoreException("Another node runs on " + dir + ". Stop it, or choose another directory.");
        }
        List<Segment> segments = Segment.of(dir);
        requireThrough(dir, lastIndex(segments), closedAt(dir), DamageHandler.REFUSE);
        if (!segments.isEmpty() && segments.get(segments.size() - 1).endIndex < 0) {
            segments.get(segments.size() - 1).repair(dir);
        }
        if (Files.deleteIfExists(dir.resolve(CLOSED))) {
            Disk.REAL.syncDirectory(dir);
        }
    }

    /** Notes a clean stop after Ratis has closed the log, so that later damage cannot pass for a torn write. */
    static void closed(Path dir) throws IOException {
        long last = lastIndex(Segment.of(dir));
        Disk.REAL.replace(dir.resolve(CLOSED), out -> out.writeBytes(Long.toString(last)));
    }

    private static long lastIndex(List<Segment> segments) throws IOException {
        AtomicLong last = new AtomicLong(-1);
        for (Segment segment : segments.subList(Math.max(0, segments.size() - 2), segments.size())) {
            segment.read(entry -> last.set(entry.getIndex()), DamageHandler.REFUSE);
        }
        return last.get();
    }

    private static long closedAt(Path dir) throws IOException {
        String text = Files.exists(dir.resolve(CLOSED))
                ? Files.readString(dir.resolve(CLOSED), StandardCharsets.ISO_8859_1)
                : "";
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    }

    private static void requireThrough(Path dir, long last, long wanted, DamageHandler damage) throws StoreException {
        if (last < wanted) {
            damage.found(StoreException.damaged(
                    Replica.storageOf(dir), 0, "the Raft log ends at entry " + last + ", and had " + wanted));
        }
    }
}
