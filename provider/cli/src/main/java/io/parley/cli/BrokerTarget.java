package io.parley.cli;

import static java.util.Objects.requireNonNull;

import io.parley.broker.Directories;
import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.store.Marker;
import java.io.Console;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The broker that a command works on. */
final class BrokerTarget {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "The broker that runs on this directory, even in an application server; or else the directory itself.")
    private @Nullable Path data;

    @Option(names = "--url", paramLabel = "URL", description = "Or a broker at tcp://HOST:PORT or tls://HOST:PORT.")
    private @Nullable String url;

    @Option(
            names = {"-U", "--user"},
            paramLabel = "USER",
            description = "The login for --url. Its password is PARLEY_PASSWORD, or else asked for.")
    private @Nullable String user;

    private String passwordVariable = "PARLEY_PASSWORD";

    /** The database that the URL names, once it is open. */
    String database = BuiltIns.DEFAULT_DATABASE;

    /** The other broker of a command that has two. */
    static BrokerTarget second(@Nullable Path data, @Nullable String url, @Nullable String user) {
        BrokerTarget target = new BrokerTarget();
        target.data = data;
        target.url = url;
        target.user = user;
        target.passwordVariable = "PARLEY_TO_PASSWORD";
        return target;
    }

    /** @param creates whether a directory that does not exist becomes a new instance */
    Port open(boolean creates) {
        if (data != null && url == null && user == null) {
            if (!Files.exists(data.resolve("manifest")) && !Marker.CLUSTER.isIn(data)) {
                if (!creates) {
                    throw new BrokerException(
                            Errors.BAD_ARGUMENT, data + " is not a Parley data directory. Check the path.");
                }
                System.err.println("Creating a new instance in " + data + ".");
            }
            return Directories.reach(data);
        }
        if (data != null || url == null || !RemotePorts.serves(url)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Give either --data DIR, or --url tcp://HOST:PORT and perhaps -U USER.");
        }
        Client client = Client.open(url, user, user == null ? null : password());
        database = client.database();
        return client.port();
    }

    @SuppressWarnings("SystemConsoleNull") // it is null without a terminal on Java 17
    private String password() {
        String given = System.getenv(passwordVariable);
        Console console = System.console();
        char[] typed = given != null || console == null ? null : console.readPassword("Password for %s: ", user);
        if (given == null && typed == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Login '" + user + "' needs a password. Set " + passwordVariable + ".");
        }
        return given == null ? new String(requireNonNull(typed)) : given;
    }
}
