package io.parley.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

final class StoreFixtures {
    static final int MIB = 1 << 20;

    private StoreFixtures() {}

    static byte[] bytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static Store recovered(Path dir) throws IOException {
        return recovered(dir, StoreSettings.defaults());
    }

    static Store recovered(Path dir, StoreSettings settings) throws IOException {
        Store store = Store.open(dir, settings);
        store.recover(chunk -> {});
        return store;
    }

    static List<byte[]> replay(Path dir) throws IOException {
        List<byte[]> chunks = new ArrayList<>();
        try (Store store = Store.open(dir, StoreSettings.defaults())) {
            store.recover(chunks::add);
        }
        return chunks;
    }

    static void checkpoint(Store store, byte[]... state) throws IOException {
        store.beginCheckpoint().publish(store.position(), List.of(state).iterator());
    }

    /** Copies a live directory, which is what killing its process would leave. */
    static Path crash(Path live, Path copy) throws IOException {
        for (String folder : List.of("", "log", "bodies")) {
            Path target = Files.createDirectories(copy.resolve(folder));
            for (Path file : files(live.resolve(folder))) {
                String name = file.getFileName().toString();
                if (!name.startsWith("lock") && !name.endsWith(".log.tmp") && Files.isRegularFile(file)) {
                    Files.copy(file, target.resolve(name));
                }
            }
        }
        return copy;
    }

    static List<Path> files(Path dir) throws IOException {
        try (Stream<Path> files = Files.list(dir)) {
            return files.sorted().toList();
        }
    }

    static long size(Path dir) throws IOException {
        return files(dir).stream().mapToLong(file -> file.toFile().length()).sum();
    }

    static Path logFile(Path dir, int number) {
        return dir.resolve("log/parley-" + number + ".log");
    }

    /** Where the first 16 bytes of {@code content} are. */
    static int find(Path file, byte[] content) throws IOException {
        byte[] all = Files.readAllBytes(file);
        for (int at = 0; at + 16 <= all.length; at++) {
            if (Arrays.equals(all, at, at + 16, content, 0, 16)) {
                return at;
            }
        }
        throw new AssertionError(file + " lacks the content");
    }

    static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.seek(offset);
            int old = out.read();
            out.seek(offset);
            out.write(old ^ 0x40);
        }
    }

    static void truncate(Path file, long length) throws IOException {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.setLength(length);
        }
    }
}
