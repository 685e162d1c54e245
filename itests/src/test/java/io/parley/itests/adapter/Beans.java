package io.parley.itests.adapter;

import io.parley.itests.adapter.bench.Replier;
import io.parley.itests.adapter.bench.RoundServlet;
import io.parley.itests.benchmark.Scratch;
import java.util.Arrays;
import java.util.List;

/** A benchmark: one message-driven bean in two WildFly servers, on Parley and on the server's own Artemis, in turns. */
public final class Beans {
    private static final int WARM_UPS = 4;
    private static final int ROUNDS = 3;

    private Beans() {}

    public static void main(String[] arguments) throws Exception {
        int timeoutMicros = arguments.length == 0 ? 100 : Integer.parseInt(arguments[0]);
        try (Scratch first = Scratch.create();
                Scratch second = Scratch.create();
                WildFlyServer parley = new WildFlyServer(first.path(), "standalone.xml", xml -> xml);
                WildFlyServer artemis =
                        new WildFlyServer(second.path(), "standalone-full.xml", xml -> tuned(xml, timeoutMicros))) {
            parley.install();
            List<WildFlyServer> servers = List.of(artemis, parley);
            for (WildFlyServer server : servers) {
                server.start();
                server.deploy(server.export(Deployments.war("bench", "CREATE QUEUE requests; CREATE QUEUE replies;")
                        .addClasses(Replier.class, RoundServlet.class)));
            }
            double[][] rates = new double[2][ROUNDS];
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                for (int i = 0; i < 2; i++) {
                    rates[i][Math.max(0, round)] =
                            Double.parseDouble(servers.get(i).get("/bench/round"));
                }
            }
            for (int i = 0; i < 2; i++) {
                Arrays.sort(rates[i]);
                System.out.printf(
                        "%s: %,.0f a second (%,.0f to %,.0f), %.2f times Artemis%n",
                        i == 0 ? "Artemis, " + timeoutMicros + " us" : "Parley",
                        rates[i][ROUNDS / 2],
                        rates[i][0],
                        rates[i][ROUNDS - 1],
                        rates[i][ROUNDS / 2] / rates[0][ROUNDS / 2]);
            }
        }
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
