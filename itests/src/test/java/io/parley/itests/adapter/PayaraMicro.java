package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** Payara Micro, set up as the manual has it. It takes its application as it starts. */
final class PayaraMicro implements AutoCloseable {
    private static final Path JAR = Path.of("target/payara-micro.jar").toAbsolutePath();

    final int port = Loopback.freePort();

    private final Path directory;
    private final Process process;

    /** @param commands what to run once the adapter has its pool */
    PayaraMicro(Path directory, Archive<?> application, String commands, String... flags) throws IOException {
        this.directory = directory;
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            String stock = new String(
                    jar.getInputStream(jar.getEntry("MICRO-INF/domain/domain.xml"))
                            .readAllBytes(),
                    UTF_8);
            Files.writeString(
                    directory.resolve("domain.xml"),
                    stock.replace("<network-listener ", "<network-listener address=\"127.0.0.1\" ")
                            .replace(";AUTO_SERVER=TRUE", ""));
        }
        application
                .as(ZipExporter.class)
                .exportTo(directory.resolve(application.getName()).toFile());
        Files.writeString(
                directory.resolve("commands"), """
            deploy --name parley %s
            create-connector-connection-pool --raname parley --connectiondefinition jakarta.jms.ConnectionFactory --transactionsupport XATransaction --maxpoolsize 256 parley-pool
            %s
            deploy %s
            """.formatted(ServerUnderTest.RAR, commands, application.getName()));
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + directory,
                "-Dparley.dataDir=data",
                "-DnoDefaultProvider=true",
                "-Dcom.sun.enterprise.connectors.inbound.ramid=parley",
                "-jar",
                JAR.toString(),
                "--nohazelcast",
                "--disablephonehome",
                "--domainconfig",
                "domain.xml",
                "--port",
                Integer.toString(port),
                "--postbootcommandfile",
                "commands");
        builder.command().addAll(List.of(flags));
        process = builder.directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    void awaitReady() {
        await().atMost(ServerUnderTest.PATIENCE)
                .failFast("the server has ended; see " + directory, () -> !process.isAlive())
                .until(() -> log().contains("ready in"));
    }

    String log() throws IOException {
        return Files.readString(directory.resolve("log"));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
