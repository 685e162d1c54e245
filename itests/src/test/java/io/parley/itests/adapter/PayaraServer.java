package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.parley.examples.tablesync.launcher.PayaraDomain;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Payara Server on its stock domain. */
final class PayaraServer extends ServerUnderTest {
    private static final Path HOME = BUILD.resolve("payara");

    private final PayaraDomain domain;

    PayaraServer(Path base, Database database) throws IOException {
        super(base);
        domain = new PayaraDomain(HOME, base, httpPort, adminPort);
        domain.setDefaultDatabase(database.access.dataSource.getName(), database.access.isXa(), database.url(base));
        Path xml = base.resolve("config/domain.xml");
        // The stock five would all be stopped at gates.
        Files.writeString(
                xml,
                Files.readString(xml)
                        .replace(
                                "<jdbc-connection-pool name=\"Default\"",
                                database.wire == null
                                        ? "<jdbc-connection-pool name=\"Default\""
                                        : "<jdbc-connection-pool name=\"Default\" is-connection-validation-required=\"true\" connection-validation-method=\"table\" validation-table-name=\"information_schema.character_sets\"")
                        .replace(
                                "<thread-pool name=\"http-thread-pool\"",
                                "<thread-pool max-thread-pool-size=\"32\" name=\"http-thread-pool\""));
        database.writeDriver(base.resolve("lib/driver.jar"));
    }

    @Override
    List<String> command() throws IOException {
        return domain.command(Map.of());
    }

    /** It takes commands while the adapter is still loading, and only its log says when that is over. */
    @Override
    void start() throws IOException {
        boolean installed = Files.readString(base.resolve("config/domain.xml")).contains("applications/parley");
        int before = Files.exists(base.resolve("console.log")) ? log().length() : 0;
        super.start();
        await().atMost(PATIENCE)
                .until(() -> !installed || log().indexOf("Loading application parley done", before) > 0);
        // A request to an application that is still loading could leave its servlet unavailable.
        await().atMost(PATIENCE).until(() -> log().indexOf("startup time", before) > 0);
    }

    @Override
    boolean hasBooted() throws IOException, InterruptedException {
        return !run("list-applications").isEmpty();
    }

    @Override
    List<String> home() {
        return List.of("--payara", HOME.toString());
    }

    @Override
    Path configuration() {
        return base.resolve("config/domain.xml");
    }

    @Override
    Path data() {
        return base.resolve("parley");
    }

    @Override
    void deploy(Path file) throws IOException, InterruptedException {
        int before = log().length();
        try {
            run("deploy", "DEFAULT", file.toString());
        } catch (IOException e) {
            // Payara gives the reason only in its log.
            await().until(() -> log().indexOf("Exception while loading the app :", before) > 0);
            throw new IOException(e.getMessage() + log().substring(before), e);
        }
    }

    @Override
    void undeploy(String name) throws IOException, InterruptedException {
        run("undeploy", "DEFAULT", name.substring(0, name.lastIndexOf('.')));
    }

    @Override
    void redeployAdapter(Path application) throws IOException, InterruptedException {
        undeploy(application.getFileName().toString());
        run("deploy", "DEFAULT", RAR.toString(), "force", "true");
        deploy(application);
    }

    @Override
    void stopAdapter() throws IOException, InterruptedException {
        run("disable", "DEFAULT", "parley");
    }

    @Override
    void deployEar(Path ear) throws IOException, InterruptedException {
        run(
                "create-resource-adapter-config",
                "DEFAULT",
                "shop#parley",
                "property",
                "dataDir=" + base.resolve("shop") + ":console=127.0.0.1\\:" + consolePort);
        deploy(ear);
        run(
                "create-connector-connection-pool",
                "DEFAULT",
                "shop",
                "raname",
                "shop#parley",
                "connectiondefinition",
                "jakarta.jms.ConnectionFactory",
                "transactionsupport",
                "XATransaction");
        run("create-connector-resource", "DEFAULT", "shop/ConnectionFactory", "poolname", "shop");
    }

    @Override
    void undeployEar() throws IOException, InterruptedException {
        run("undeploy", "DEFAULT", "shop", "cascade", "true");
    }

    /** @param parameters names and values in turn */
    private String run(String command, String... parameters) throws IOException, InterruptedException {
        StringJoiner form = new StringJoiner("&");
        for (int i = 0; i < parameters.length; i += 2) {
            form.add(parameters[i] + "=" + URLEncoder.encode(parameters[i + 1], UTF_8));
        }
        String answer = send(request(adminPort, "/command/" + command)
                        .header("X-Requested-By", "tests")
                        .header("Accept", "application/json")
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(form.toString())))
                .body();
        if (!answer.matches("(?s).*\"exit_code\"\\s*:\\s*\"SUCCESS\".*")) {
            throw new IOException(command + ": " + answer.replace("\\/", "/"));
        }
        return answer;
    }
}
