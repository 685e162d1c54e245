package io.parley.cli.install;

import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code parley install}. */
@Command(
        name = "install",
        description =
                "Sets up the resource adapter in a server, running or stopped. A second run changes only what differs.",
        sortOptions = false,
        sortSynopsis = false)
public final class InstallCommand implements Callable<Integer> {
    private static final List<String> SETTINGS =
            List.of("url", "userName", "password", "dataDir", "endpoint", "options", "console", "metrics", "nonAtomic");

    @Option(
            names = "--wildfly",
            paramLabel = "DIR",
            description = "Where WildFly is installed. A running one is reloaded.")
    private @Nullable Path wildfly;

    @Option(names = "--payara", paramLabel = "DIR", description = "Where Payara Server is installed.")
    private @Nullable Path payara;

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description =
                    "A property of the adapter: url, userName, password, dataDir, endpoint, options, console, metrics or nonAtomic.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--default",
            negatable = true,
            description = "Make Parley the default JMS provider. That is done anyway unless another is in use.")
    private @Nullable Boolean asDefault;

    @Option(
            names = "--server-dir",
            paramLabel = "DIR",
            description = "WildFly's base directory or Payara's domain, if not standalone or domain1.")
    private @Nullable Path serverDirectory;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "WildFly's configuration; by default the running one, or standalone.xml.")
    private @Nullable String configuration;

    @Option(
            names = "--controller",
            paramLabel = "HOST:PORT",
            description = "A running server's management address, if it is not found.")
    private @Nullable String controller;

    @Option(
            names = "--rar",
            paramLabel = "FILE",
            description = "The adapter; by default the one that came with this command.")
    private @Nullable Path rar;

    @Option(
            names = "--uninstall",
            description = "Take the adapter out, and put back what was changed. The broker's data stays.")
    private boolean uninstall;

    @Option(names = "--dry-run", description = "Print the server's commands, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws InterruptedException {
        if (uninstall && (!settings.isEmpty() || asDefault != null || rar != null)) {
            throw wrongCall("--uninstall takes no --set, --default or --rar.");
        }
        for (String name : settings.keySet()) {
            if (!SETTINGS.contains(name)) {
                throw wrongCall("--set takes " + String.join(", ", SETTINGS) + ", not '" + name + "'."
                        + NearMiss.hint(name, SETTINGS));
            }
        }
        String url = settings.getOrDefault("url", "");
        if (!url.isEmpty() && !url.startsWith("${") && !RemotePorts.serves(url)) {
            throw wrongCall("url must begin with tcp:// or tls://. For an embedded broker, set dataDir instead.");
        }
        if (!(url + settings.getOrDefault("options", "")).contains("${")) {
            String options = settings.getOrDefault("options", "");
            Client.check((url.isEmpty() ? "file:data" : url)
                    + (options.isEmpty() ? "" : (url.contains("?") ? "&" : "?") + options));
        }
        settings.computeIfPresent(
                "dataDir",
                (name, value) -> value.isEmpty() || value.startsWith("${")
                        ? value
                        : Path.of(value).toAbsolutePath().toString());
        if (settings.values().stream().anyMatch(value -> value.chars().anyMatch(Character::isISOControl))) {
            throw wrongCall("A value for --set has a control character.");
        }
        Address address = controller == null ? null : Address.parse(controller, 0);
        if (controller != null && (address == null || address.port() == 0)) {
            throw wrongCall("--controller must be HOST:PORT, not '" + controller + "'.");
        }
        try {
            if (wildfly != null && payara == null) {
                WildFlyInstaller installer =
                        new WildFlyInstaller(new WildFlyTarget(wildfly, serverDirectory, configuration, address));
                if (uninstall) {
                    installer.uninstall(dryRun);
                } else {
                    installer.install(wanted());
                }
            } else if (payara != null && wildfly == null) {
                PayaraInstaller installer = new PayaraInstaller(new PayaraTarget(payara, serverDirectory, address));
                if (uninstall) {
                    installer.uninstall(dryRun);
                } else {
                    installer.install(wanted());
                }
            } else {
                throw wrongCall("Give either --wildfly DIR or --payara DIR.");
            }
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.STORAGE,
                    "The command stopped, and is safe to run again: "
                            + (e instanceof FileSystemException ? e : e.getMessage()),
                    e);
        }
        return 0;
    }

    static BrokerException wrongCall(String message) {
        return new BrokerException(Errors.BAD_ARGUMENT, message);
    }

    private InstallPlan wanted() {
        List<Path> places = rar == null
                ? Stream.of("parley.rar", "../../../rar/target/parley.rar")
                        .map(name -> ownJar().resolveSibling(name).normalize())
                        .toList()
                : List.of(rar);
        Path found = places.stream()
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> wrongCall("The adapter is not at " + places.get(places.size() - 1)
                        + ". Build it with mvn -DskipTests package, or name it with --rar."));
        return new InstallPlan(found.toAbsolutePath(), settings, asDefault, dryRun);
    }

    private static Path ownJar() {
        return Path.of(URI.create(InstallCommand.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
    }
}
