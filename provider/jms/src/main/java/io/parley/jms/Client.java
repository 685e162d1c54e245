package io.parley.jms;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Port;
import io.parley.engine.port.PortProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;

/**
 * A port, and the settings that a provider URL gives its connections.
 *
 * @param autoCreate whether a plain queue is created on first use
 */
public record Client(Port port, String database, boolean autoCreate) implements AutoCloseable {
    private static final List<String> OPTIONS =
            List.of("database", "autoCreate", "listen", "idleTimeout", "closedRetention");

    /** Opens the broker at a URL, or joins it if this program already has. */
    public static Client open(String url) {
        Locator locator = Locator.parse(url.strip(), OPTIONS, Errors.BAD_ARGUMENT);
        boolean autoCreate = locator.isOn("autoCreate", true, Errors.BAD_ARGUMENT);
        for (PortProvider provider : ServiceLoader.load(PortProvider.class, Client.class.getClassLoader())) {
            Port port = provider.open(locator.name(), locator.options());
            if (port != null) {
                return new Client(
                        port, locator.options().getOrDefault("database", BuiltIns.DEFAULT_DATABASE), autoCreate);
            }
        }
        throw new BrokerException(
                Errors.BAD_ARGUMENT,
                "Nothing serves the provider URL '" + url
                        + "'. Use file:DIR or mem:NAME, with io.parley:parley-broker on the class path.");
    }

    /** Applies the definitions file at a URL. */
    public void deploy(URL file) {
        String origin = file.getPath();
        try {
            var connection = file.openConnection();
            // A cached jar would hide a redeployed file.
            connection.setUseCaches(false);
            try (InputStream in = connection.getInputStream()) {
                port.deploy(database, origin, in.readNBytes(Limits.SCRIPT_SIZE + 1));
            }
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The definitions file " + origin + " cannot be read: " + e, e);
        }
    }

    /** The provider URL of a data directory. */
    public static String urlOf(Path directory) {
        return "file:" + directory.toString().replace("%", "%25").replace("?", "%3F");
    }

    /** Another claim on the same broker, to be closed by itself. */
    public Client share(String otherDatabase) {
        return new Client(port.share(), otherDatabase, autoCreate);
    }

    @Override
    public void close() {
        port.close();
    }
}
