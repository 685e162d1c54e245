package io.parley.engine.simulation;

import io.parley.engine.state.Call;
import io.parley.store.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The real files stand for the page cache, and this keeps what the platters hold. A power cut leaves any mix of the two:
 * sector by sector, and name by name. A failed sync leaves its sectors unwritten until they are written again, as on Linux.
 */
final class FaultyDisk extends Disk {
    private static final int SECTOR_BYTES = 512;

    enum Fault {
        POWER_CUT,
        KILL,
        FAILED_CALL,
        FULL
    }

    /** Where faults have struck. */
    final Set<String> struck;

    private final Path root;
    private final Random random;
    private final Map<Path, Inode> names = new TreeMap<>();
    private final Map<Path, Inode> durableNames = new TreeMap<>();
    private String phase;
    private Fault fault;
    private int callsLeft;
    private boolean dead;
    private boolean full;
    private Map<Path, byte[]> afterCut;

    private static final class Inode {
        final BitSet forgotten = new BitSet();
        byte[] durable = new byte[0];
    }

    FaultyDisk(Path root, Random random, Set<String> struck) {
        this.root = root;
        this.random = random;
        this.struck = struck;
    }

    /** Has a fault strike within this many calls, unless the disk is disarmed first. */
    void arm(String during, int calls) {
        phase = during;
        fault = Fault.values()[random.nextInt(Fault.values().length)];
        callsLeft = 1 + random.nextInt(calls);
    }

    void disarm() {
        fault = null;
        full = false;
    }

    boolean hasStruck() {
        return fault != null && callsLeft <= 0;
    }

    boolean isDead() {
        return dead;
    }

    /** The process ends here, and perhaps the power goes with it. */
    void die(boolean cut) throws IOException {
        dead = true;
        afterCut = afterCut == null && cut ? image() : afterCut;
    }

    /** Call once the store is closed. */
    void revive() throws IOException {
        if (afterCut != null) {
            for (Path file : files()) {
                Files.delete(file);
            }
            names.clear();
            for (Map.Entry<Path, byte[]> file : afterCut.entrySet()) {
                inode(Files.write(file.getKey(), file.getValue())).durable = file.getValue();
            }
            durableNames.clear();
            durableNames.putAll(names);
        }
        afterCut = null;
        dead = false;
        disarm();
    }

    @Override
    protected int logFileBytes() {
        return 8 << 10;
    }

    @Override
    protected long usableBytes(Path dir) {
        return Long.MAX_VALUE;
    }

    @Override
    protected void start(Thread helper) {
        helper.run();
    }

    @Override
    protected void writing(Path file, long offset, long length) throws IOException {
        step("write", file);
        if (full && offset + length > Files.size(file)) {
            throw new IOException("No space left on device");
        }
        inode(file)
                .forgotten
                .clear((int) offset / SECTOR_BYTES, (int) (offset + length + SECTOR_BYTES - 1) / SECTOR_BYTES);
    }

    @Override
    protected void sync(Path path, Call real) throws IOException {
        if (Files.isDirectory(path)) {
            step("sync", path.normalize().equals(root) ? Path.of("directory") : path.normalize());
            Path folder = path.normalize();
            durableNames.keySet().removeIf(name -> name.getParent().equals(folder));
            files().stream()
                    .filter(name -> name.getParent().equals(folder))
                    .forEach(name -> durableNames.put(name, inode(name)));
            return;
        }
        Inode inode = inode(path);
        byte[] cached = Files.readAllBytes(path);
        try {
            step("sync", path);
        } catch (IOException e) {
            if (!dead) {
                inode.durable = mix(inode, cached, random::nextBoolean);
                IntStream.range(0, sectors(cached))
                        .filter(sector -> !Arrays.equals(sector(cached, sector), sector(inode.durable, sector)))
                        .forEach(inode.forgotten::set);
            }
            throw e;
        }
        inode.durable = mix(inode, cached, () -> true);
    }

    @Override
    protected void rename(Path from, Path to) throws IOException {
        step("rename", from);
        names.put(to, inode(from));
        names.remove(from);
        super.rename(from, to);
    }

    @Override
    protected void delete(Path file) throws IOException {
        step("delete", file);
        names.remove(file);
        super.delete(file);
    }

    private void step(String call, Path file) throws IOException {
        if (!dead && fault != null && --callsLeft == 0) {
            struck.add(fault + " in " + phase);
            struck.add(call + " " + file.getFileName().toString().replaceAll("\\d+", "N"));
            switch (fault) {
                case FULL -> full = true;
                case FAILED_CALL -> throw new IOException("Input/output error");
                default -> die(fault == Fault.POWER_CUT);
            }
        }
        if (dead) {
            throw new IOException("The process has ended.");
        }
    }

    private Inode inode(Path file) {
        // The journal renames its new files by itself.
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        if (!names.containsKey(file)) {
            names.put(file, names.containsKey(draft) && !Files.exists(draft) ? names.remove(draft) : new Inode());
        }
        return names.get(file);
    }

    private Map<Path, byte[]> image() throws IOException {
        Map<Path, byte[]> image = new TreeMap<>();
        durableNames.forEach((name, inode) -> {
            if (Files.exists(name) || random.nextBoolean()) {
                image.put(name, inode.durable);
            }
        });
        for (Path name : files()) {
            if (durableNames.get(name) == inode(name) || random.nextBoolean()) {
                byte[] mixed = mix(inode(name), Files.readAllBytes(name), random::nextBoolean);
                image.put(
                        name,
                        Arrays.copyOf(
                                mixed,
                                random.nextInt(Math.min(inode(name).durable.length, mixed.length), mixed.length + 1)));
            }
        }
        return image;
    }

    private static byte[] mix(Inode inode, byte[] cached, BooleanSupplier written) {
        byte[] mixed = Arrays.copyOf(inode.durable, cached.length);
        for (int sector = 0; sector < sectors(cached); sector++) {
            if (!inode.forgotten.get(sector) && written.getAsBoolean()) {
                System.arraycopy(
                        cached,
                        sector * SECTOR_BYTES,
                        mixed,
                        sector * SECTOR_BYTES,
                        Math.min(SECTOR_BYTES, cached.length - sector * SECTOR_BYTES));
            }
        }
        return mixed;
    }

    private static int sectors(byte[] bytes) {
        return (bytes.length + SECTOR_BYTES - 1) / SECTOR_BYTES;
    }

    private static byte[] sector(byte[] bytes, int sector) {
        return Arrays.copyOfRange(bytes, sector * SECTOR_BYTES, (sector + 1) * SECTOR_BYTES);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
            return files.filter(file -> Files.isRegularFile(file)
                            && !file.getFileName().toString().startsWith("lock"))
                    .sorted()
                    .toList();
        }
    }
}
