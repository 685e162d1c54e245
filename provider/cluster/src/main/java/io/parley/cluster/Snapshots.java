package io.parley.cluster;

import io.parley.store.Disk;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The store's checkpoints as Raft snapshots: folders {@code snapshots/TERM_INDEX} of hard links to its files, which
 * never change. The store's own names for them are only a working copy. Thread-safe.
 */
final class Snapshots implements StateMachineStorage {
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})_(\\d{1,18})");
    private static final List<String> STORE_FILES = List.of("manifest", "snapshot", "bodies");
    private static final String KEYS = "keys";

    private final Path dir;
    private final Path folder;
    private volatile @Nullable SnapshotInfo latest;

    Snapshots(Path dir) {
        this.dir = dir;
        this.folder = dir.resolve("snapshots");
    }

    /** Keeps the store's present checkpoint, and the one before it, which a follower may be fetching. */
    synchronized void keep(TermIndex covered) throws IOException {
        SnapshotInfo before = latest;
        if (before != null && before.getIndex() >= covered.getIndex()) {
            return;
        }
        Path draft = folder.resolve("draft");
        FileUtils.deleteFully(draft);
        link(dir, draft);
        byte[] keys = KeyFiles.read(dir);
        Disk.REAL.replace(draft.resolve(KEYS), out -> out.write(keys));
        Files.move(draft, folderOf(covered));
        Disk.REAL.syncDirectory(folder);
        load();
        for (Path old : list(folder)) {
            if (!old.equals(folderOf(covered)) && (before == null || !old.equals(folderOf(before.getTermIndex())))) {
                FileUtils.deleteFully(old);
            }
        }
    }

    /** Sets the store, which must be closed, to the latest snapshot. */
    synchronized void restore() throws IOException {
        for (String name : STORE_FILES) {
            FileUtils.deleteFully(dir.resolve(name));
        }
        SnapshotInfo snapshot = latest;
        if (snapshot != null) {
            link(folderOf(snapshot.getTermIndex()), dir);
            KeyFiles.adopt(
                    dir, Files.readAllBytes(folderOf(snapshot.getTermIndex()).resolve(KEYS)));
        }
    }

    synchronized void load() throws IOException {
        Disk.REAL.createDirectory(folder);
        TermIndex newest = list(folder).stream()
                .map(each -> NAME.matcher(each.getFileName().toString()))
                .filter(Matcher::matches)
                .map(name -> TermIndex.valueOf(Long.parseLong(name.group(1)), Long.parseLong(name.group(2))))
                .max(Comparator.naturalOrder())
                .orElse(null);
        if (newest != null) {
            try (Stream<Path> files = Files.walk(folderOf(newest))) {
                latest = new FileListSnapshotInfo(
                        files.filter(file -> Files.isRegularFile(file)
                                        && !file.toString().endsWith(".md5"))
                                .map(file -> new FileInfo(file, null))
                                .toList(),
                        newest);
            }
        }
    }

    /** Ratis does not sync a snapshot that it has fetched, and then drops the log that it replaces. */
    void syncFetched() throws IOException {
        try (Stream<Path> files = Files.walk(getTmpDir().toPath())) {
            for (Path file : files.toList()) {
                if (Files.isDirectory(file)) {
                    Disk.REAL.syncDirectory(file);
                } else {
                    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
                        open.getFD().sync();
                    }
                }
            }
        }
    }

    void dropAbandoned() throws IOException {
        List<Path> transfers = list(getTmpDir().toPath()).stream()
                .sorted(Comparator.comparingLong(each -> -each.toFile().lastModified()))
                .toList();
        for (Path old : transfers.subList(Math.min(1, transfers.size()), transfers.size())) {
            FileUtils.deleteFully(old);
        }
    }

    /** The folder of the latest, if any. */
    @Nullable
    Path newest() {
        SnapshotInfo snapshot = latest;
        return snapshot == null ? null : folderOf(snapshot.getTermIndex());
    }

    @Override
    public void init(RaftStorage storage) throws IOException {
        FileUtils.deleteFully(getTmpDir());
        load();
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return latest;
    }

    @Override
    public File getSnapshotDir() {
        return folder.toFile();
    }

    @Override
    public File getTmpDir() {
        return dir.resolve("fetched").toFile();
    }

    @Override
    public void format() {
        // A single instance's checkpoint is there before Ratis first starts.
    }

    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {
        // Keeping a new one has done that.
    }

    private Path folderOf(TermIndex covered) {
        return folder.resolve(covered.getTerm() + "_" + covered.getIndex());
    }

    private static void link(Path from, Path to) throws IOException {
        Disk.REAL.createDirectory(to.resolve("bodies"));
        List<Path> files = new ArrayList<>(List.of(from.resolve("manifest"), from.resolve("snapshot")));
        list(from.resolve("bodies")).stream()
                .filter(file -> file.toString().endsWith(".bodies"))
                .forEach(files::add);
        for (Path file : files) {
            Files.createLink(to.resolve(from.relativize(file)), file);
        }
        Disk.REAL.syncDirectory(to.resolve("bodies"));
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.toList();
        }
    }
}
