package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import io.parley.api.EmbeddedBroker;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.adapter.traced.TracedBean;
import io.parley.itests.adapter.traced.TracedProgram;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** OpenTelemetry's own Java agent, with a collector on loopback. Requests and replies cross a link. */
class TracingIT {
    private static final String PRODUCER = "SPAN_KIND_PRODUCER";
    private static final String CONSUMER = "SPAN_KIND_CONSUMER";

    @TempDir
    Path directory;

    private final List<Span> spans = new CopyOnWriteArrayList<>();
    private final String near = "127.0.0.1:" + Loopback.freePort();
    private final String far = "127.0.0.1:" + Loopback.freePort();
    private HttpServer collector;
    private EmbeddedBroker a;
    private EmbeddedBroker b;
    private Process program;

    @BeforeEach
    void start() throws IOException {
        collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", exchange -> {
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody()).getResourceSpansList().stream()
                    .flatMap(resource -> resource.getScopeSpansList().stream())
                    .filter(scope -> scope.getScope().getName().contains("jms"))
                    .forEach(scope -> spans.addAll(scope.getSpansList()));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        collector.start();
        a = EmbeddedBroker.open("file:" + directory.resolve("a") + "?anonymous=on&listen=" + near);
        b = EmbeddedBroker.open("file:" + directory.resolve("b") + "?anonymous=on&listen=" + far);
        a.execute("CREATE QUEUE Answers CREATE SERVICE Client ON QUEUE Answers");
        b.execute("""
                CREATE QUEUE Listened CREATE SERVICE Listener ON QUEUE Listened ([DEFAULT])
                CREATE QUEUE Activated WITH ACTIVATION (PROCEDURE_NAME = Answer, MAX_QUEUE_READERS = 1, EXECUTE AS OWNER)
                CREATE SERVICE [Procedure] ON QUEUE Activated ([DEFAULT])
                CREATE QUEUE Routed CREATE SERVICE Routine ON QUEUE Routed ([DEFAULT])
                CREATE QUEUE Beans CREATE SERVICE Bean ON QUEUE Beans ([DEFAULT])""");
        ServerProcess.run(
                directory, "pair", "--data", "a", "--to-data", "b", "--to-address", "127.0.0.1:" + Loopback.freePort());
    }

    @AfterEach
    void stop() {
        if (program != null) {
            program.destroyForcibly().onExit().join();
        }
        a.close();
        b.close();
        collector.stop(0);
    }

    @Test
    void trc1OneTraceRunsThroughAListenerAProcedureOrPostgresqlAndBack() throws Exception {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
        try (DatabaseServer database = new DatabaseServer(DatabaseServer.Product.POSTGRESQL)) {
            b.execute("CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '" + database.url()
                    + "', USER = 'sa', PASSWORD = 'sa')");
            await().atMost(ServerUnderTest.PATIENCE)
                    .ignoreExceptions()
                    .until(() -> database.query("SELECT 1 FROM parley.senders").isEmpty());
            database.query(
                    "CREATE PROCEDURE answer(m parley.message) LANGUAGE sql AS $$ SELECT parley.reply(m, 'answer'::text) $$",
                    "SELECT parley.send('service:Listener', 'request'::text, properties => '{\"traceparent\": \"00-"
                            + trace + "-00f067aa0ba902b7-01\"}')");
            b.execute(
                    "ALTER QUEUE Routed WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = Shop.[public].answer, MAX_QUEUE_READERS = 1, EXECUTE AS OWNER)");
            ask("Listener", "Procedure", "Routine");

            expect("service:Listener", PRODUCER, CONSUMER, PRODUCER, CONSUMER);
            expect("service:Procedure", PRODUCER, CONSUMER, PRODUCER, CONSUMER);
            expect("service:Routine", PRODUCER, CONSUMER);
            await().untilAsserted(() -> assertThat(spans)
                    .filteredOn(span -> span.getTraceId().equals(ByteString.fromHex(trace)))
                    .extracting(span -> span.getKind().name())
                    .containsExactlyInAnyOrder(CONSUMER, PRODUCER));
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(Platform.class)
    void trc1OneTraceRunsThroughABeanAndBack(Platform platform) throws Exception {
        try (Database database = new Database(Database.Access.H2, false);
                ServerUnderTest server = ServerUnderTest.of(platform, database)) {
            server.install("url=tcp://" + far);
            server.options.addAll(agent());
            server.start();
            // Under the agent, Payara cannot start its security service for a first application that has a bean.
            server.deploy(server.export(Deployments.war("first", "")));
            server.deploy(server.export(Deployments.war("traced", "").addClass(TracedBean.class)));
            ask("Bean");

            expect("service:Bean", PRODUCER, CONSUMER, PRODUCER, CONSUMER);
        }
    }

    private List<String> agent() {
        return List.of(
                "-javaagent:" + Path.of("target/opentelemetry-javaagent.jar").toAbsolutePath(),
                "-Dotel.exporter.otlp.endpoint=http://127.0.0.1:"
                        + collector.getAddress().getPort(),
                "-Dotel.exporter.otlp.protocol=http/protobuf",
                "-Dotel.bsp.schedule.delay=100",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none");
    }

    private void ask(String... services) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1");
        builder.command().addAll(agent());
        builder.command()
                .addAll(List.of(
                        "-cp",
                        System.getProperty("java.class.path"),
                        TracedProgram.class.getName(),
                        "tcp://" + near,
                        "tcp://" + far));
        builder.command().addAll(List.of(services));
        program = builder.redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    /** The kinds of the spans from the request's down, each the child of the one before. */
    private void expect(String destination, String... kinds) {
        await().atMost(Duration.ofSeconds(90))
                .untilAsserted(() -> assertThat(Stream.iterate(
                                        first(span -> span.getParentSpanId().isEmpty()
                                                && span.getName().contains(destination)),
                                        Objects::nonNull,
                                        parent -> first(
                                                span -> span.getParentSpanId().equals(parent.getSpanId())))
                                .map(span -> span.getKind().name()))
                        .as(
                                "%s%n%s",
                                spans.stream()
                                        .map(span -> span.getName() + " "
                                                + span.getParentSpanId().isEmpty())
                                        .toList(),
                                Files.readString(directory.resolve("log")))
                        .containsExactly(kinds));
    }

    private Span first(Predicate<Span> wanted) {
        return spans.stream().filter(wanted).findFirst().orElse(null);
    }
}
