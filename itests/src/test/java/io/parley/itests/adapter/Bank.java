package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.adapter.Database.Access;
import io.parley.itests.adapter.bank.Teller;
import io.parley.itests.database.Tripwire.Step;
import io.parley.itests.server.Cluster;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * An application with nothing set up but {@code parley install}, and the faults that it must outlive. A deposit writes
 * a row and sends; a bean receives, reads a balance, writes it back plus one, and sends that as a receipt.
 */
final class Bank implements AutoCloseable {
    private static final String PERSISTENCE = """
            <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
              <persistence-unit name="bank"><shared-cache-mode>NONE</shared-cache-mode></persistence-unit>
            </persistence>""";
    private static final String SOURCE = """
            <data-source><name>java:app/%s</name><class-name>%s</class-name><url>%s</url><user>sa</user><password>sa</password></data-source>""";

    final Database database;
    final ServerUnderTest server;

    private final Path directory;
    private final Placement placement;
    private final int brokerPort = Loopback.freePort();
    private final ExecutorService callers = Executors.newCachedThreadPool();
    private ServerProcess broker;
    private Cluster cluster;
    private int rounds;

    enum Placement {
        EMBEDDED,
        REMOTE,
        CLUSTER
    }

    enum Fault {
        CUT,
        DATABASE,
        BROKER,
        SERVER,

        /** The server is killed, and starts again while the broker is still away. */
        SERVER_AND_BROKER,
        SERVER_AND_DATABASE
    }

    Bank(Platform platform, Access access, Placement placement, Path directory) throws IOException {
        this.placement = placement;
        this.directory = directory;
        database = new Database(access, true);
        server = ServerUnderTest.of(platform, database);
    }

    Bank open(String... settings) throws Exception {
        List<String> all = new ArrayList<>(List.of(settings));
        if (placement == Placement.REMOTE) {
            startBroker();
        } else if (placement == Placement.CLUSTER) {
            cluster = new Cluster(directory).start();
        }
        if (placement != Placement.EMBEDDED) {
            all.add("url=" + url());
        }
        server.install(all.toArray(String[]::new));
        server.start();
        server.deploy(server.export(application()));
        sql("CREATE TABLE account (name VARCHAR(100) PRIMARY KEY, total INT)");
        return this;
    }

    List<String> sql(String text) throws IOException, InterruptedException {
        return server.get("/bank/sql?text=" + URLEncoder.encode(text, UTF_8))
                .lines()
                .toList();
    }

    /** Runs one transaction of the servlet's steps, and commits it. */
    void transact(String key, String steps) throws IOException, InterruptedException {
        server.get("/bank/transact?key=" + key + "&steps=" + steps);
    }

    Future<?> transactLater(String key, String steps) {
        return callers.submit(() -> {
            transact(key, steps);
            return null;
        });
    }

    List<String> receipts(String key) throws IOException, InterruptedException {
        return receiptsOf(key, server.get("/bank/receipts"));
    }

    String parley(String command) throws IOException {
        return ServerUnderTest.parley(
                placement == Placement.EMBEDDED
                        ? List.of(command, "--data", server.data().toString())
                        : List.of(command, "--url", url()));
    }

    /** Stops a transaction at each step, receiving and sending, with JDBC and JPA; then strikes. Gives their number. */
    int survive(Fault fault) throws Exception {
        List<String> keys = new ArrayList<>();
        Map<String, Future<?>> calls = new HashMap<>();
        rounds++;
        for (Step step : database.access.isXa() ? Step.XA : Step.JOINED) {
            for (String style : List.of("jdbc", "jpa")) {
                String key = rounds + "-" + fault + "-" + style + "-" + step;
                database.wire.arm("in:" + key + ";", step);
                // The second waits behind the first, to read a stale balance if it is let.
                transact(key, "row,send");
                transact(key, "row,send");
                database.wire.arm("out:" + key + "-out;", step);
                calls.put(key + "-out", transactLater(key + "-out", style.equals("jpa") ? "send,row" : "row,send"));
                keys.addAll(List.of(key, key + "-out"));
            }
        }
        database.wire.awaitHeld(keys.size());
        strike(fault);
        long struckNanos = System.nanoTime();
        for (Map.Entry<String, Future<?>> call : calls.entrySet()) {
            try {
                call.getValue().get();
            } catch (ExecutionException toldOfAFailure) {
                // Its row and message may both have committed, or neither.
                keys.set(keys.indexOf(call.getKey()), call.getKey() + "?");
            }
        }
        try {
            awaitBalanced(keys);
        } catch (ConditionTimeoutException e) {
            String log = server.log();
            // Only the start of a message reaches the build's summary.
            throw new AssertionError(
                    String.join(
                                    " | ",
                                    server.getClass().getSimpleName(),
                                    String.valueOf(e.getCause()),
                                    parley("in-doubt"),
                                    log.substring(Math.max(0, log.length() - 3000)))
                            .replace('\n', ' '),
                    e);
        }
        System.out.printf(
                "%s, %s, %s, %s: whole after %.1f s%n",
                server.getClass().getSimpleName(),
                database.access,
                placement,
                fault,
                (System.nanoTime() - struckNanos) / 1e9);
        return keys.size();
    }

    /** Each key has a receipt for each deposit, once and in order. A question mark says that it may have none. */
    void awaitBalanced(List<String> keys) {
        await().atMost(ServerUnderTest.PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> {
                    if (database.access.isXa()) {
                        assertThat(database.server.query("SELECT gid FROM pg_prepared_xacts"))
                                .isEmpty();
                    }
                    Map<String, Integer> totals = sql("SELECT CONCAT(name, total) FROM account").stream()
                            .map(row -> row.split(";"))
                            .collect(Collectors.toMap(row -> row[0], row -> Integer.parseInt(row[1])));
                    String receipts = server.get("/bank/receipts");
                    for (String given : keys) {
                        String key = given.replace("?", "");
                        int deposits = totals.getOrDefault("out:" + key, 0);
                        assertThat(deposits > 0 || given.endsWith("?"))
                                .as("a deposit for " + key)
                                .isTrue();
                        assertThat(totals.getOrDefault("in:" + key, 0)).as(key).isEqualTo(deposits);
                        assertThat(receiptsOf(key, receipts))
                                .as(key)
                                .isEqualTo(IntStream.rangeClosed(1, deposits)
                                        .mapToObj(Integer::toString)
                                        .toList());
                    }
                    assertThat(parley("in-doubt")).contains("No branch is in doubt");
                });
    }

    @Override
    public void close() throws IOException {
        callers.shutdownNow();
        ServerProcess remote = broker;
        Cluster nodes = cluster;
        try (database;
                remote;
                nodes;
                server) {
            // Each closes even if another fails to.
        }
    }

    private void strike(Fault fault) throws Exception {
        switch (fault) {
            case CUT -> database.wire.cut();
            case DATABASE -> {
                database.server.kill();
                database.wire.cut();
                database.server.start();
            }
            case BROKER -> {
                Cluster.Node leader = cluster == null ? null : cluster.leaderBut(null);
                if (leader == null) {
                    broker.close();
                    database.wire.resume();
                    startBroker();
                } else {
                    leader.kill();
                    database.wire.resume();
                    cluster.leaderBut(leader);
                    leader.start();
                }
            }
            default -> {
                server.kill();
                database.wire.cut();
                if (fault == Fault.SERVER_AND_BROKER) {
                    broker.close();
                } else if (fault == Fault.SERVER_AND_DATABASE) {
                    database.server.kill();
                    database.server.start();
                }
                server.start();
                if (fault == Fault.SERVER_AND_BROKER) {
                    // The other resources are recovered without it.
                    await().atMost(ServerUnderTest.PATIENCE)
                            .until(() -> database.server
                                    .query("SELECT gid FROM pg_prepared_xacts")
                                    .isEmpty());
                    startBroker();
                }
            }
        }
    }

    private static List<String> receiptsOf(String key, String all) {
        return all.lines()
                .filter(line -> line.startsWith(key + "="))
                .map(line -> line.substring(key.length() + 1))
                .toList();
    }

    private String url() {
        return cluster == null ? "tcp://127.0.0.1:" + brokerPort : cluster.url();
    }

    private void startBroker() throws IOException {
        broker = ServerProcess.anonymous(directory, "256m", brokerPort);
        broker.url();
    }

    private WebArchive application() {
        String more = database.access.driver != Access.XA.driver
                ? ""
                : SOURCE.formatted("second", Access.POSTGRESQL.dataSource.getName(), database.url(directory))
                        + SOURCE.formatted("loose", Access.POSTGRESQL.dataSource.getName(), database.url(directory))
                        + SOURCE.formatted("xa", Access.XA.dataSource.getName(), database.url(directory));
        WebArchive war = Deployments.war(
                        "bank",
                        "CREATE QUEUE Deposits WITH POISON_MESSAGE_HANDLING (ACTION = PARK); CREATE QUEUE Receipts;")
                .addPackage(Teller.class.getPackage())
                .addAsResource(new StringAsset(PERSISTENCE), "META-INF/persistence.xml")
                .setWebXML(new StringAsset("<web-app xmlns=\"https://jakarta.ee/xml/ns/jakartaee\" version=\"6.0\">"
                        + more + "</web-app>"));
        return server instanceof WildFlyServer
                ? war.setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.driver.jar\n"))
                : war;
    }
}
