package io.parley.cluster;

import static java.util.Objects.requireNonNullElse;

import io.parley.store.DamageHandler;
import io.parley.store.Disk;
import io.parley.store.StoreException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file of the Raft log, as Ratis writes it: a header, then entries with a length before and a checksum behind, then zeros. */
final class Segment {
    private static final Logger LOG = LoggerFactory.getLogger(Segment.class);
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);
    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_(\\d{1,18})|(\\d{1,18})-(\\d{1,18}))");

    final Path file;
    final long startIndex;

    /** -1 while it is open. */
    final long endIndex;

    private record Found(LogEntryProto entry, int end) {}

    private Segment(Path file, MatchResult name) {
        this.file = file;
        startIndex = Long.parseLong(requireNonNullElse(name.group(1), name.group(2)));
        endIndex = name.group(3) == null ? -1 : Long.parseLong(name.group(3));
    }

    /** A node's, oldest first. */
    static List<Segment> of(Path dir) throws IOException {
        Path folder = Replica.storageOf(dir).resolve("current");
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.flatMap(
                            file -> Stream.of(NAME.matcher(file.getFileName().toString()))
                                    .filter(Matcher::matches)
                                    .map(name -> new Segment(file, name)))
                    .sorted(Comparator.comparingLong(each -> each.startIndex))
                    .toList();
        }
    }

    /**
     * Feeds its sound entries, and returns where the last ends. Other bytes after that are a torn write if it is open;
     * anywhere else they are damage.
     */
    int read(Consumer<LogEntryProto> entries, DamageHandler damage) throws IOException {
        return read(Files.readAllBytes(file), entries, damage);
    }

    /** Moves a torn tail to the folder {@code torn}, and refuses damage. Ratis would refuse both, or hide both. */
    void repair(Path dir) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int end = read(bytes, entry -> {}, DamageHandler.REFUSE);
        int written = bytes.length;
        while (written > end && bytes[written - 1] == 0) {
            written--;
        }
        if (written > end) {
            byte[] torn = Arrays.copyOfRange(bytes, end, written);
            Path copy = dir.resolve("torn").resolve(file.getFileName() + "-at-" + end);
            Disk.REAL.createDirectory(dir.resolve("torn"));
            Disk.REAL.replace(copy, out -> out.write(torn));
            try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
                out.setLength(end);
                out.getFD().sync();
            }
            LOG.warn(
                    "{} ends in an incomplete entry, as a power cut leaves it. Its {} bytes were moved to {}, which may be deleted. If there was no crash, check the disk.",
                    file,
                    torn.length,
                    copy);
        }
    }

    private int read(byte[] bytes, Consumer<LogEntryProto> entries, DamageHandler damage) throws StoreException {
        int end = Arrays.equals(bytes, 0, Math.min(bytes.length, HEADER.length), HEADER, 0, HEADER.length)
                ? HEADER.length
                : 0;
        long next = startIndex;
        int at = end;
        while (at < bytes.length) {
            Found found = entryAt(bytes, at);
            if (found == null || found.entry.getIndex() < next) {
                at++;
                continue;
            }
            if (at > end || found.entry.getIndex() > next) {
                damage.found(StoreException.damaged(
                        file, end, "entry " + next + " is unreadable, and later ones are whole"));
            }
            entries.accept(found.entry);
            next = found.entry.getIndex() + 1;
            at = found.end;
            end = at;
        }
        if (next <= endIndex) {
            damage.found(StoreException.damaged(file, end, "entry " + next + " is unreadable"));
        }
        return end;
    }

    private static @Nullable Found entryAt(byte[] bytes, int at) {
        if (bytes[at] == 0) {
            return null;
        }
        try {
            CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
            int length = in.readRawVarint32();
            int start = at + in.getTotalBytesRead();
            // An entry begins with its term, in field 1.
            if (length < 2 || length > bytes.length - start - Integer.BYTES || bytes[start] != 1 << 3) {
                return null;
            }
            CRC32C crc = new CRC32C();
            crc.update(bytes, at, start + length - at);
            return (int) crc.getValue() != ByteBuffer.wrap(bytes).getInt(start + length)
                    ? null
                    : new Found(
                            LogEntryProto.parseFrom(CodedInputStream.newInstance(bytes, start, length)),
                            start + length + Integer.BYTES);
        } catch (IOException notAnEntry) {
            return null;
        }
    }
}
