package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** WildFly on its stock {@code standalone.xml}. */
final class WildFlyServer extends ServerUnderTest {
    private static final Path HOME = BUILD.resolve("wildfly");
    private static final String DATASOURCE = """
        <xa-datasource jndi-name="java:jboss/datasources/ExampleDS" pool-name="ExampleDS">
          <xa-datasource-property name="URL">%s</xa-datasource-property>
          <xa-datasource-class>%s</xa-datasource-class>
          <driver>driver.jar</driver>
          <xa-pool><max-pool-size>64</max-pool-size></xa-pool>
          <security user-name="sa" password="sa"/>
        </xa-datasource>""";

    private static final String PLAIN = """
            <datasource jndi-name="java:jboss/datasources/ExampleDS" pool-name="ExampleDS">
              <connection-url>%s</connection-url>
              <driver>driver.jar</driver>
              <pool><max-pool-size>64</max-pool-size></pool>
              <security user-name="sa" password="sa"/>
            </datasource>""";

    /** As any pool that must outlive its database's restart has it. */
    private static final String VALIDATION =
            "$0<validation><check-valid-connection-sql>SELECT 1</check-valid-connection-sql><validate-on-match>true</validate-on-match></validation>";

    private boolean quickStart;

    WildFlyServer(Path base, Database database) throws IOException {
        this(base, "standalone.xml", xml -> withDatabase(xml, base, database));
        database.writeDriver(base.resolve("deployments/driver.jar"));
        quickStart = true;
    }

    /** Replaces the default data source. */
    static String withDatabase(String xml, Path base, Database database) {
        return xml.replaceFirst(
                "(?s)<datasource .*?</datasource>",
                Matcher.quoteReplacement((database.access.isXa() ? DATASOURCE : PLAIN)
                        .formatted(database.url(base), database.access.dataSource.getName())
                        .replaceFirst("<security .*/>", database.wire == null ? "$0" : VALIDATION)));
    }

    /** On one of the stock configurations, edited. */
    WildFlyServer(Path base, String stock, UnaryOperator<String> edit) throws IOException {
        super(base);
        Path configuration = Files.createDirectory(base.resolve("configuration"));
        try (Stream<Path> files = Files.list(HOME.resolve("standalone/configuration"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.copy(file, configuration.resolve(file.getFileName()));
            }
        }
        Files.writeString(
                configuration.resolve("standalone.xml"),
                edit.apply(Files.readString(configuration.resolve(stock))
                        .replace(
                                "<http-interface http-authentication-factory=\"management-http-authentication\"",
                                "<http-interface")));
        Files.createDirectory(base.resolve("deployments"));
    }

    @Override
    List<String> command() {
        return StandaloneCommandBuilder.of(HOME)
                .setBaseDirectory(base)
                .setJavaOptions(
                        quickStart ? "-Xmx768m" : "-Xmx2g",
                        quickStart ? "-XX:+UseSerialGC" : "-XX:+UseG1GC",
                        "-XX:TieredStopAtLevel=" + (quickStart ? 1 : 4),
                        "-Djava.net.preferIPv4Stack=true",
                        "-Djboss.http.port=" + httpPort,
                        "-Djboss.https.port=" + Loopback.freePort(),
                        "-Djboss.management.http.port=" + adminPort)
                .build();
    }

    @Override
    boolean hasBooted() throws IOException, InterruptedException {
        return run("", "read-attribute", Map.of("name", "server-state")).contains("running");
    }

    @Override
    List<String> home() {
        return List.of("--wildfly", HOME.toString());
    }

    @Override
    Path configuration() {
        return base.resolve("configuration/standalone.xml");
    }

    @Override
    Path data() {
        return base.resolve("data/parley");
    }

    @Override
    void deploy(Path file) throws IOException, InterruptedException {
        run(
                "deployment=" + file.getFileName(),
                "add",
                Map.of(
                        "enabled",
                        true,
                        "content",
                        List.of(Map.of("url", file.toUri().toString()))));
    }

    @Override
    void undeploy(String name) throws IOException, InterruptedException {
        run("deployment=" + name, "remove", Map.of());
    }

    @Override
    void redeployAdapter(Path application) throws IOException, InterruptedException {
        undeploy(application.getFileName().toString());
        run("deployment=parley.rar", "redeploy", Map.of());
        deploy(application);
    }

    @Override
    void stopAdapter() throws IOException, InterruptedException {
        undeployDespiteDependants("parley.rar");
    }

    @Override
    void deployEar(Path ear) throws IOException, InterruptedException {
        String adapter = "subsystem=resource-adapters/resource-adapter=shop.ear#parley.rar";
        run(adapter, "add", Map.of("archive", "shop.ear#parley.rar", "transaction-support", "XATransaction"));
        run(
                adapter + "/config-properties=dataDir",
                "add",
                Map.of("value", base.resolve("shop").toString()));
        run(adapter + "/config-properties=console", "add", Map.of("value", "127.0.0.1:" + consolePort));
        run(
                adapter + "/connection-definitions=shop",
                "add",
                Map.of(
                        "class-name",
                        "io.parley.rar.ParleyManagedConnectionFactory",
                        "jndi-name",
                        "java:/shop/ConnectionFactory",
                        "recovery-username",
                        "(adapter)",
                        "recovery-password",
                        "unused"));
        deploy(ear);
    }

    @Override
    void undeployEar() throws IOException, InterruptedException {
        undeployDespiteDependants("shop.ear");
    }

    private void undeployDespiteDependants(String name) throws InterruptedException {
        try {
            run(
                    "deployment=" + name,
                    "undeploy",
                    Map.of("operation-headers", Map.of("rollback-on-runtime-failure", false)));
        } catch (IOException e) {
            assertThat(e).hasMessageContainingAll("WFLYCTL0441", "\"rolled-back\" : false");
        }
    }

    private String run(String address, String operation, Map<String, Object> parameters)
            throws IOException, InterruptedException {
        Map<String, Object> body = new HashMap<>(parameters);
        body.put("operation", operation);
        body.put("address", address.isEmpty() ? List.of() : List.of(address.split("[/=]")));
        HttpResponse<String> response = send(request(adminPort, "/management")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(new Gson().toJson(body))));
        if (response.statusCode() != 200) {
            throw new IOException(response.body().replace("\\/", "/"));
        }
        return response.body();
    }
}
