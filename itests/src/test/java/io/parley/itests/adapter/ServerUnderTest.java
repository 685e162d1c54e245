package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.examples.tablesync.launcher.Platform;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** A real application server in a directory of its own, stock but for free loopback ports and an XA database. */
abstract class ServerUnderTest implements AutoCloseable {
    /** The example's build unpacks both servers. */
    static final Path BUILD =
            Path.of(System.getProperty("tableSync.dir"), "launcher/target").normalize();

    static final Path RAR = Path.of("../rar/target/parley.rar").toAbsolutePath().normalize();
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 180));

    final Path base;
    final int httpPort = Loopback.freePort();
    final int adminPort = Loopback.freePort();
    final int consolePort = Loopback.freePort();

    /** More for its JVM. */
    final List<String> options = new ArrayList<>();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private Process process;
    private List<String> launcher = List.of();

    ServerUnderTest(Path base) {
        this.base = base;
    }

    static ServerUnderTest of(Platform platform, Database database) throws IOException {
        Path base = Files.createTempDirectory(Path.of("target").toAbsolutePath(), platform + "-");
        return platform == Platform.WILDFLY ? new WildFlyServer(base, database) : new PayaraServer(base, database);
    }

    /** Runs {@code parley}, which must succeed, and returns all that it printed. */
    static String parley(List<String> arguments) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(Path.of("../parley").toAbsolutePath().toString()).redirectErrorStream(true);
        builder.command().addAll(arguments);
        builder.environment()
                .putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
        Process run = builder.start();
        String output = new String(run.getInputStream().readAllBytes(), UTF_8);
        assertThat(run.onExit().join().exitValue()).as(output).isZero();
        return output;
    }

    abstract List<String> command() throws IOException;

    abstract boolean hasBooted() throws Exception;

    /** The flag and directory that {@code parley install} takes. */
    abstract List<String> home();

    /** Where the embedded broker keeps its data unless told otherwise. */
    abstract Path data();

    /** Fails with the server's own reason. */
    abstract void deploy(Path file) throws IOException, InterruptedException;

    abstract void undeploy(String name) throws IOException, InterruptedException;

    /** Takes the adapter and one application away, and brings both back. */
    abstract void redeployAdapter(Path application) throws IOException, InterruptedException;

    abstract void stopAdapter() throws IOException, InterruptedException;

    /** The manual's steps for an adapter inside {@code shop.ear}. */
    abstract void deployEar(Path ear) throws IOException, InterruptedException;

    abstract void undeployEar() throws IOException, InterruptedException;

    abstract Path configuration();

    String install(String... settings) throws IOException {
        return installWith(Stream.of(settings)
                .flatMap(setting -> Stream.of("--set", setting))
                .toArray(String[]::new));
    }

    String installWith(String... flags) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("install", "--server-dir", base.toString()));
        arguments.addAll(home());
        arguments.addAll(List.of(flags));
        return parley(arguments);
    }

    void start() throws IOException {
        List<String> command = new ArrayList<>(command());
        command.addAll(1, options);
        process = new ProcessBuilder(
                        Stream.concat(launcher.stream(), command.stream()).toList())
                .directory(base.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        base.resolve("console.log").toFile()))
                .start();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptionsInstanceOf(IOException.class)
                .failFast("the server has ended; see " + base, () -> !process.isAlive())
                .until(this::hasBooted);
    }

    /** For its next start, in a namespace of its own. The new name must be one that resolves. */
    void renameHost() throws IOException {
        List<String> renamed = List.of("unshare", "--uts", "sh", "-c", "hostname localhost && exec \"$@\"", "sh");
        assumeTrue(new ProcessBuilder(renamed).start().onExit().join().exitValue() == 0, "no right to rename a host");
        launcher = renamed;
    }

    Path export(Archive<?> archive) {
        Path file = base.resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile(), true);
        return file;
    }

    String log() throws IOException {
        return new String(Files.readAllBytes(base.resolve("console.log")), UTF_8);
    }

    long pid() {
        return process.pid();
    }

    /** Calls an application. */
    String get(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = send(request(httpPort, path));
        if (response.statusCode() != 200) {
            throw new IOException(path + " gave " + response.statusCode() + ": " + response.body());
        }
        return response.body();
    }

    HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }

    static HttpRequest.Builder request(int port, String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    }

    /** SIGKILL. */
    void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() {
        kill();
    }
}
