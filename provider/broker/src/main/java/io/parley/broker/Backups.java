package io.parley.broker;

import io.parley.broker.storage.StandbyHost;
import io.parley.cluster.LogFiles;
import io.parley.engine.Salvage;
import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.store.Copies;
import io.parley.store.Disk;
import io.parley.store.Marker;
import io.parley.store.ProgressListener;
import io.parley.store.Store;
import io.parley.store.StoreException;
import io.parley.store.StoreSettings;
import io.parley.store.Survey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Backs up, restores, checks and salvages data directories. Failures are {@link BrokerException}s. */
public final class Backups {
    private final ProgressListener progress;
    private final Consumer<String> findings;
    private boolean damaged;

    /** @param findings hears of each piece of damage, and each loss */
    public Backups(ProgressListener progress, Consumer<String> findings) {
        this.progress = progress;
        this.findings = findings;
    }

    private interface Work {
        long run() throws IOException;
    }

    private interface Records {
        void feed(Consumer<byte[]> chunks) throws IOException;
    }

    /** Whether any damage has been found. */
    public boolean foundDamage() {
        return damaged;
    }

    /** Copies a directory, running or not, checks the copy, and returns how many messages it holds. */
    public long backUp(Path data, Path backup) {
        return attempt(data, () -> {
            Copies.begin(data, backup);
            if (Marker.CLUSTER.isIn(data)) {
                copyNode(data, backup);
            } else {
                Copies.copy(data, backup, progress);
            }
            Marker.BACKUP.put(backup);
            return complete(
                    read(backup),
                    backup,
                    "The copy of " + data
                            + " is damaged, and so, most likely, is the directory. Stop its broker, and run parley verify.");
        });
    }

    /** Makes a data directory from a sound backup, with its brokers disabled. */
    public long restore(Path backup, Path data) {
        return attempt(backup, () -> {
            if (!Marker.BACKUP.isIn(backup)) {
                throw new StoreException(backup + " was not made by parley backup. Check the path.");
            }
            return complete(
                    rebuild(backup, data),
                    data,
                    "The backup " + backup + " is damaged. Delete " + data
                            + ". Then use another backup, or parley verify --salvage.");
        });
    }

    /** Reads all of a stopped directory or a backup. With a target, writes what is sound there, with its brokers disabled. */
    public long verify(Path data, @Nullable Path target) {
        return attempt(data, () -> {
            if (target == null) {
                return read(data);
            }
            long messages = rebuild(data, target);
            Marker.INCOMPLETE.remove(target);
            return messages;
        });
    }

    /** A node's backup is that of a single instance. */
    private void copyNode(Path node, Path backup) throws IOException {
        boolean running = LogFiles.isRunning(node);
        if (!running) {
            findings.accept("The node is stopped, so its backup lacks whatever the cluster has committed without it.");
        }
        long through = running ? LogFiles.awaitCommitted(node) : Long.MAX_VALUE;
        Path checkpoint = backup.resolve("checkpoint");
        Copies.copy(LogFiles.checkpoint(node), checkpoint, progress);
        try (Survey survey = survey(checkpoint);
                Store store = create(backup)) {
            read(survey, chunks -> LogFiles.read(node, survey.checkpoint(chunks), through, chunks, this::found), store);
        }
        try (Stream<Path> files = Files.walk(checkpoint)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static Store create(Path directory) throws IOException {
        Store store = Store.open(
                Disk.REAL, directory, StoreSettings.forHeap(Runtime.getRuntime().maxMemory()), null);
        try {
            store.recover(none -> {});
            return store;
        } catch (IOException e) {
            store.close();
            throw e;
        }
    }

    private long complete(long messages, Path made, String ifDamaged) throws IOException {
        if (damaged) {
            throw new StoreException(ifDamaged);
        }
        Marker.INCOMPLETE.remove(made);
        return messages;
    }

    private long rebuild(Path from, Path to) throws IOException {
        try (Survey survey = survey(from)) {
            Copies.begin(from, to);
            try (Store store = create(to)) {
                return read(survey, recordsOf(from, survey), store);
            }
        }
    }

    private long read(Path directory) throws IOException {
        try (Survey survey = survey(directory)) {
            return read(survey, recordsOf(directory, survey), null);
        }
    }

    private Survey survey(Path directory) throws IOException {
        if (!Marker.CLUSTER.isIn(directory)) {
            return new Survey(directory, this::found, progress);
        }
        if (LogFiles.isRunning(directory)) {
            throw new StoreException(
                    "The node on " + directory + " is running. Stop it first, or check a backup of it.");
        }
        return Survey.ofCheckpoint(LogFiles.checkpoint(directory), this::found, progress);
    }

    private Records recordsOf(Path directory, Survey survey) {
        return !Marker.CLUSTER.isIn(directory)
                ? survey::records
                : chunks -> LogFiles.read(directory, survey.checkpoint(chunks), Long.MAX_VALUE, chunks, this::found);
    }

    private void found(StoreException damage) {
        damaged = true;
        findings.accept(damage.finding());
    }

    private long read(Survey survey, Records records, @Nullable Store target) throws IOException {
        Salvage salvage = new Salvage(
                new StandbyHost(target == null ? null : target.bodies()), System.currentTimeMillis(), findings);
        records.feed(chunk -> {
            salvage.apply(Batches.decode(chunk));
            spill(target);
        });
        boolean recordsLost = damaged;
        Survey.Intact keep = (body, content) -> {
            salvage.found(body, content);
            spill(target);
        };
        survey.bodies(body -> recordsLost || salvage.holds(body), keep);
        if (recordsLost) {
            survey.unlistedBodies(keep);
        }
        Iterator<Change> state = salvage.finish(recordsLost);
        if (target != null) {
            progress.report("Writing the snapshot", 0, 1);
            target.bodies().keepOnly(salvage::holds);
            target.beginCheckpoint().publish(target.position(), Batches.chunks(state));
        }
        return salvage.messages();
    }

    private static void spill(@Nullable Store target) {
        try {
            if (target != null) {
                target.bodies().spill();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long attempt(Path source, Work work) {
        try {
            Marker.INCOMPLETE.refuse(source);
            if (Stream.of("manifest", "snapshot", "log", "raft")
                    .noneMatch(name -> Files.exists(source.resolve(name)))) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT, source + " is not a Parley data directory. Check the path.");
            }
            return work.run();
        } catch (StoreException | FormatException e) {
            throw new BrokerException(Errors.STORAGE, String.valueOf(e.getMessage()), e);
        } catch (IOException | UncheckedIOException e) {
            throw new BrokerException(
                    Errors.STORAGE,
                    "A file cannot be read or written: " + e + ". Check the disk's health, free space and permissions.",
                    e);
        }
    }
}
