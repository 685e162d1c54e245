package io.parley.itests.adapter;

import io.parley.itests.adapter.Database.Access;
import io.parley.itests.adapter.bench.Replier;
import io.parley.itests.adapter.bench.RoundServlet;
import io.parley.itests.benchmark.Scratch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** A benchmark: one message-driven bean in WildFly servers, on Parley and on the server's own Artemis, in turns. */
public final class Beans {
    /** On two cores the compiler takes a quarter of the processor for a server's first minute. */
    private static final Duration WARM_UP = Duration.ofSeconds(75);

    private static final int ROUNDS = 3;

    /** @param rows how the bean reaches its row; null if it has none */
    private record Entrant(String name, boolean artemis, Access rows) {}

    private Beans() {}

    /** Arguments: {@code messages} or {@code rows}, if not both; and Artemis's buffer timeout in microseconds. */
    public static void main(String[] arguments) throws Exception {
        String part = arguments.length == 0 ? "" : arguments[0];
        int timeoutMicros = arguments.length < 2 ? 100 : Integer.parseInt(arguments[1]);
        if (!part.equals("rows")) {
            race(timeoutMicros, new Entrant("Artemis", true, null), new Entrant("Parley", false, null));
        }
        if (!part.equals("messages")) {
            race(
                    timeoutMicros,
                    new Entrant("Artemis, XA", true, Access.XA),
                    new Entrant("Parley, XA", false, Access.XA),
                    new Entrant("Parley, joined", false, Access.POSTGRESQL));
        }
    }

    private static void race(int timeoutMicros, Entrant... entrants) throws Exception {
        Deque<AutoCloseable> opened = new ArrayDeque<>();
        try {
            List<WildFlyServer> servers = new ArrayList<>();
            for (Entrant entrant : entrants) {
                WildFlyServer server = start(entrant, timeoutMicros, opened);
                for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < WARM_UP.toNanos(); ) {
                    round(server, entrant);
                }
                servers.add(server);
            }
            double[][] rates = new double[entrants.length][ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                for (int i = 0; i < entrants.length; i++) {
                    rates[i][round] = round(servers.get(i), entrants[i]);
                }
            }
            for (int i = 0; i < entrants.length; i++) {
                Arrays.sort(rates[i]);
                System.out.printf(
                        "%s: %,.0f a second (%,.0f to %,.0f), %.2f times Artemis%n",
                        entrants[i].name,
                        rates[i][ROUNDS / 2],
                        rates[i][0],
                        rates[i][ROUNDS - 1],
                        rates[i][ROUNDS / 2] / rates[0][ROUNDS / 2]);
            }
        } finally {
            for (AutoCloseable each : opened) {
                each.close();
            }
        }
    }

    private static double round(WildFlyServer server, Entrant entrant) throws Exception {
        return Double.parseDouble(server.get("/bench/round" + (entrant.rows == null ? "" : "?rows")));
    }

    private static WildFlyServer start(Entrant entrant, int timeoutMicros, Deque<AutoCloseable> opened)
            throws Exception {
        Scratch scratch = Scratch.create();
        opened.push(scratch);
        Database database = entrant.rows == null ? null : new Database(entrant.rows, false);
        WildFlyServer server =
                new WildFlyServer(scratch.path(), entrant.artemis ? "standalone-full.xml" : "standalone.xml", stock -> {
                    String xml = entrant.artemis ? tuned(stock, timeoutMicros) : stock;
                    return database == null ? xml : WildFlyServer.withDatabase(xml, scratch.path(), database);
                });
        if (database != null) {
            opened.push(database);
            database.writeDriver(scratch.path().resolve("deployments/driver.jar"));
            database.server.query(
                    "CREATE TABLE account AS SELECT generate_series(0, 1023) AS id, 0 AS total",
                    "ALTER TABLE account ADD PRIMARY KEY (id)");
        }
        opened.push(server);
        if (!entrant.artemis) {
            server.install();
        }
        server.start();
        server.deploy(server.export(Deployments.war("bench", "CREATE QUEUE requests; CREATE QUEUE replies;")
                .addClasses(Replier.class, RoundServlet.class)));
        return server;
    }

    private static String tuned(String xml, int timeoutMicros) {
        return xml.replaceFirst(
                        "(<server name=\"default\">\\s*)(<security elytron-domain)",
                        "$1<journal type=\"NIO\" buffer-timeout=\"" + timeoutMicros * 1000 + "\" pool-files=\"50\"/>$2")
                .replace(
                        "<jms-queue name=\"DLQ\"",
                        "<jms-queue name=\"requests\" entries=\"java:/requests\"/><jms-queue name=\"replies\" entries=\"java:/replies\"/><jms-queue name=\"DLQ\"")
                .replace("max-size-bytes=\"10485760\"", "")
                .replaceAll(
                        "name=\"(iiop|iiop-ssl)\" interface=\"unsecure\" port=\"\\d+\"",
                        "name=\"$1\" interface=\"unsecure\" port=\"0\"");
    }
}
