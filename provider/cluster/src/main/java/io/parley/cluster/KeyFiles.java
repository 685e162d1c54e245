package io.parley.cluster;

import io.parley.store.Disk;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The key files that make the nodes one instance to clients and peers. All nodes take those of the first leader. */
final class KeyFiles {
    private static final List<String> NAMES = List.of("service.key", "instance.p12");

    private KeyFiles() {}

    /** Each as {@code length: int | bytes}; one that is absent has none. */
    static byte[] read(Path dir) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String name : NAMES) {
            byte[] content = contentOf(dir.resolve("certs").resolve(name));
            new DataOutputStream(bytes).writeInt(content.length);
            bytes.writeBytes(content);
        }
        return bytes.toByteArray();
    }

    /** A node that has the service key already keeps its certificate, which an operator may have replaced. */
    static void adopt(Path dir, byte[] files) throws IOException {
        Path certs = dir.resolve("certs");
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(files));
        byte[] key = in.readNBytes(in.readInt());
        byte[] identity = in.readNBytes(in.readInt());
        boolean foreign = key.length > 0 && !Arrays.equals(key, contentOf(certs.resolve(NAMES.get(0))));
        Disk.REAL.createDirectory(certs);
        if (identity.length > 0 && (foreign || !Files.exists(certs.resolve(NAMES.get(1))))) {
            Disk.REAL.replace(certs.resolve(NAMES.get(1)), out -> out.write(identity));
        }
        if (foreign) {
            Disk.REAL.replace(certs.resolve(NAMES.get(0)), out -> out.write(key));
        }
    }

    private static byte[] contentOf(Path file) throws IOException {
        return Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
    }
}
