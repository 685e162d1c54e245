package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.itests.adapter.app.Bodies;
import io.parley.itests.adapter.app.Echo;
import io.parley.itests.adapter.app.EchoServlet;
import io.parley.testkit.Loopback;
import java.io.File;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipFile;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter and an application on Payara Micro, set up as the manual has it. */
class PayaraMicroIT {
    private static final Path JAR = Path.of("target/payara-micro.jar").toAbsolutePath();

    @Test
    void aBeanAnswersAndTheLackOfRecoveryIsReported(@TempDir Path directory) throws Exception {
        int port = Loopback.freePort();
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
        Deployments.war("shop", Deployments.text("probe.sql"))
                .addClasses(Echo.class, EchoServlet.class, Bodies.class)
                .as(ZipExporter.class)
                .exportTo(directory.resolve("shop.war").toFile());
        Files.writeString(directory.resolve("commands"), """
            deploy --name parley %s
            create-connector-connection-pool --raname parley --connectiondefinition jakarta.jms.ConnectionFactory --transactionsupport XATransaction parley
            create-connector-resource --poolname parley shop/ConnectionFactory
            deploy shop.war
            """.formatted(ServerUnderTest.RAR));
        File log = directory.resolve("log").toFile();
        Process micro = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + directory,
                        "-Dparley.dataDir=data",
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
                        "commands")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log)
                .start();
        try {
            await().atMost(ServerUnderTest.PATIENCE)
                    .failFast(() -> !micro.isAlive())
                    .until(() -> Files.readString(log.toPath()).contains("ready in"));

            HttpResponse<String> answer = HttpClient.newHttpClient()
                    .send(ServerUnderTest.request(port, "/shop/echo").build(), HttpResponse.BodyHandlers.ofString());
            assertThat(answer.body()).as(Files.readString(log.toPath())).isEqualTo("echo of hello");
            assertThat(log)
                    .content()
                    .contains(
                            "XA recovery is not set up for Parley: the transaction service has automatic-recovery off");
        } finally {
            micro.destroyForcibly().onExit().join();
        }
    }
}
