package io.parley.cli.install;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The jar of {@code io.parley.api} inside an adapter, which a server must show to its applications. */
final class ApiJar {
    private final byte[] bytes;

    ApiJar(Path rar) throws IOException {
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            ZipEntry api = archive.stream()
                    .filter(entry -> entry.getName().startsWith("parley-api-"))
                    .findFirst()
                    .orElseThrow(() -> new IOException(rar + " is not Parley's adapter."));
            bytes = archive.getInputStream(api).readAllBytes();
        }
    }

    /** False if the file was the same already. */
    boolean writeTo(Path jar) throws IOException {
        if (Files.exists(jar) && Arrays.equals(bytes, Files.readAllBytes(jar))) {
            return false;
        }
        // A running server has the old file open, and must keep its content.
        Files.move(Files.write(jar.resolveSibling("parley-api.new"), bytes), jar, StandardCopyOption.ATOMIC_MOVE);
        return true;
    }
}
