package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.postgresql.xa.PGXADataSource;

/** The second XA resource: a PostgreSQL of its own if Debian's is installed, or else H2 inside the server. */
final class Database implements AutoCloseable {
    private static final Path INSTALLED = Path.of("/usr/lib/postgresql");
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs;
    private final int port = AppServer.freePort();
    private Path directory;

    Database() throws IOException {
        try (Stream<Path> versions =
                Files.isDirectory(INSTALLED) && !Boolean.getBoolean("h2") ? Files.list(INSTALLED) : Stream.empty()) {
            programs = versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.exists(bin.resolve("initdb")))
                    .max(Comparator.naturalOrder())
                    .orElse(null);
        }
        if (programs != null) {
            directory = Files.createTempDirectory("parley-postgres");
            if (ROOT) {
                Files.setOwner(
                        directory,
                        directory
                                .getFileSystem()
                                .getUserPrincipalLookupService()
                                .lookupPrincipalByName("postgres"));
            }
            run("initdb", "-U", "sa", "-A", "trust", "--no-sync");
            run(
                    "pg_ctl",
                    "start",
                    "-l",
                    directory.resolve("log").toString(),
                    "-o",
                    "-h 127.0.0.1 -p " + port + " -k '' -c max_prepared_transactions=100");
        }
    }

    String url(Path server) {
        return programs == null
                ? "jdbc:h2:file:" + server.resolve("h2")
                        + ";WRITE_DELAY=0;LOCK_TIMEOUT=60000;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE"
                : "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    /** The driver, with {@link GatedDataSource} in it. */
    void writeDriver(Path jar) throws IOException {
        Files.copy(
                Deployments.jarOf(programs == null ? JdbcDataSource.class : PGXADataSource.class)
                        .toPath(),
                jar);
        String name = GatedDataSource.class.getName().replace('.', '/') + ".class";
        try (FileSystem zip = FileSystems.newFileSystem(jar);
                InputStream in = getClass().getResourceAsStream("/" + name)) {
            Files.createDirectories(zip.getPath(name).getParent());
            Files.copy(in, zip.getPath(name));
        }
    }

    @Override
    public void close() throws IOException {
        if (programs != null) {
            run("pg_ctl", "stop", "-m", "immediate");
            try (Stream<Path> paths = Files.walk(directory)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    /** PostgreSQL refuses to run as root. */
    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                ROOT ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "-D", directory.toString()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }
}
