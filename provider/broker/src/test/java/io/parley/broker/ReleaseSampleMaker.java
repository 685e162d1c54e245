package io.parley.broker;

import io.parley.api.Dialog;
import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Has a release's own jar write what {@link ReleaseSamplesTest} opens. It runs from source with that jar on the class
 * path, so it may use only the public API, the command line and the test kit.
 */
public final class ReleaseSampleMaker {
    private static final List<String> NODES = List.of("a", "b", "c");

    private final String jar;
    private final Path work;
    private final List<Process> servers = new ArrayList<>();

    private ReleaseSampleMaker(Path jar, Path work) {
        this.jar = jar.toAbsolutePath().toString();
        this.work = work;
    }

    /** Arguments: the release's parley.jar, and an empty directory in which it leaves the zip files. */
    public static void main(String[] arguments) throws Exception {
        ReleaseSampleMaker maker = new ReleaseSampleMaker(Path.of(arguments[0]), Path.of(arguments[1]));
        try {
            maker.single();
            maker.cluster();
        } finally {
            maker.stopServers();
        }
    }

    private void single() throws Exception {
        fill("tcp://" + serve("single"), List.of("single"));
        backUp("single", "backup");
        stopServers();
    }

    private void cluster() throws Exception {
        String members = NODES.stream()
                .map(node -> node + "=127.0.0.1:" + Loopback.freePort())
                .collect(Collectors.joining(","));
        List<String> addresses = new ArrayList<>();
        for (String node : NODES) {
            addresses.add(serve("cluster/" + node, "--node", node, "--cluster", members));
        }
        fill(
                "tcp://" + String.join(",", addresses),
                NODES.stream().map(node -> "cluster/" + node).toList());
        backUp("cluster/a", "node-backup");
        stopServers();
        Files.writeString(work.resolve("cluster/members"), members);
        pack("cluster");
    }

    private void fill(String url, List<String> directories) throws InterruptedException {
        try (JMSContext context = connect(url)) {
            Dialogs dialogs = Dialogs.of(context);
            dialogs.execute("""
                    CREATE MESSAGE TYPE Order VALIDATION = WELL_FORMED_XML
                    CREATE MESSAGE TYPE Receipt
                    CREATE CONTRACT Ordering ([Order] SENT BY INITIATOR, Receipt SENT BY TARGET)
                    CREATE QUEUE ShopQueue
                    CREATE QUEUE BuyerQueue
                    CREATE SERVICE Shop ON QUEUE ShopQueue (Ordering)
                    CREATE SERVICE Buyer ON QUEUE BuyerQueue
                    """);
            Dialog order =
                    dialogs.begin("Buyer").to("Shop").contract("Ordering").open();
            order.send("Order", "<first/>");
            order.send("Order", "<second/>");
            send(context, "red", "received after the snapshot");
            send(context, "red", "red 1");
            send(context, "blue", "blue 1");
            send(context, "red", "x".repeat(300_000));

            // Only 64 MiB of log bring a checkpoint about. Zeros take no room in a zip file.
            try (JMSConsumer filler = context.createConsumer(context.createQueue("Filler"))) {
                while (!directories.stream().allMatch(each -> Files.exists(work.resolve(each + "/snapshot")))) {
                    context.createProducer().send(context.createQueue("Filler"), new byte[200_000]);
                    filler.receive();
                }
            }

            dialogs.execute("CREATE QUEUE LateQueue CREATE SERVICE Late ON QUEUE LateQueue (Ordering)");
            try (JMSConsumer keyed = context.createConsumer(context.createQueue("Keyed"))) {
                keyed.receive();
            }
            order.send("Order", "<third/>");
            send(context, "blue", "blue 2");
            send(context, "red", "red 2");
        }
    }

    private static JMSContext connect(String url) throws InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                return Parley.connectionFactory(url).createContext();
            } catch (JMSRuntimeException notReady) {
                if (attempt == 120) {
                    throw notReady;
                }
                Thread.sleep(500);
            }
        }
    }

    private static void send(JMSContext context, String key, String text) {
        context.createProducer().setProperty("JMSXGroupID", key).send(context.createQueue("Keyed"), text);
    }

    /** Returns where it listens. */
    private String serve(String directory, String... more) throws IOException {
        String address = "127.0.0.1:" + Loopback.freePort();
        ProcessBuilder server =
                parley("server", "--data", directory, "--listen", address, "--console", "off", "--anonymous");
        server.command().addAll(List.of(more));
        servers.add(server.start());
        return address;
    }

    private void stopServers() {
        servers.forEach(Process::destroy);
        servers.forEach(server -> server.onExit().join());
        servers.clear();
    }

    private void backUp(String directory, String name) throws Exception {
        if (parley("backup", "--data", directory, "--to", name).start().waitFor() != 0) {
            throw new IOException("The backup of " + directory + " failed.");
        }
        pack(name);
    }

    private ProcessBuilder parley(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-jar", jar);
        builder.command().addAll(List.of(arguments));
        return builder.directory(work.toFile()).inheritIO();
    }

    private void pack(String name) throws IOException {
        pack(work.resolve(name), work.resolve(name + ".zip"));
    }

    static void pack(Path directory, Path zip) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip));
                Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.skip(1).sorted().toList()) {
                if (Files.isDirectory(file)) {
                    out.putNextEntry(new ZipEntry(directory.relativize(file) + "/"));
                } else if (!file.getFileName().toString().matches("lock.*|in_use.lock|ballast")) {
                    out.putNextEntry(new ZipEntry(directory.relativize(file).toString()));
                    Files.copy(file, out);
                }
            }
        }
    }
}
