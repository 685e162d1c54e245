package io.parley.cli;

import io.parley.broker.Server;
import io.parley.engine.catalog.NearMiss;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley server}. */
@Command(name = "server", description = "Runs a broker until it is stopped.", sortOptions = false, sortSynopsis = false)
final class ServerCommand implements Callable<Integer> {
    @Option(
            names = "--data",
            required = true,
            paramLabel = "DIR",
            description = "The data directory. It is created if need be.")
    private Path data = Path.of("");

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT|off",
            description = "Where clients connect; 127.0.0.1:4020 by default. Off loopback they must use TLS.")
    private String listen = "127.0.0.1:4020";

    @Option(
            names = "--init",
            paramLabel = "FILE",
            description = "Definitions to apply before clients get in. Applying them again does no harm.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--anonymous", description = "Let in clients that give no name, with full rights. Loopback only.")
    private boolean anonymous;

    @Option(
            names = "--endpoint",
            paramLabel = "HOST:PORT|off",
            description = "Where other instances link; off by default.")
    private String endpoint = "off";

    @Option(names = "--console", paramLabel = "off", description = "There is no web console, so only off is accepted.")
    private String console = "off";

    @Option(
            names = "--option",
            paramLabel = "NAME=VALUE",
            description =
                    "clientTimeout, maxClients, idleTimeout, closedRetention, keyFile, keytab or principal, as in a provider URL.")
    private Map<String, String> options = new LinkedHashMap<>();

    @Override
    public Integer call() throws InterruptedException {
        if (!console.equalsIgnoreCase("off")) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "This release has no web console. Leave out --console, or give it off.");
        }
        List<String> known = List.of(
                "clientTimeout", "maxClients", "idleTimeout", "closedRetention", "keyFile", "keytab", "principal");
        for (String name : options.keySet()) {
            if (!known.contains(name)) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "--option takes " + String.join(", ", known) + ", not '" + name + "'."
                                + NearMiss.hint(name, known));
            }
        }
        options.putAll(Map.of("listen", listen, "endpoint", endpoint, "anonymous", Boolean.toString(anonymous)));
        Server server = Server.start(data, options, files);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "parley-shutdown"));
        String url = server.url();
        if (url != null && !anonymous && !server.hasLogins()) {
            System.err.println(
                    "No client can log in yet. Put CREATE LOGIN and GRANT in a file for --init, or use --anonymous.");
        }
        System.out.println(url == null ? "Parley is ready, and accepts no clients." : "Parley is ready at " + url);
        new CountDownLatch(1).await();
        return 0;
    }
}
