package io.parley.jms.remote;

import io.parley.protocol.Port;
import io.parley.protocol.PortProvider;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.client.Locator;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Opens {@code tcp://} and {@code tls://} ports, each with a connection of its own. */
public final class RemotePorts implements PortProvider {
    public static boolean serves(String url) {
        return url.strip().matches("(?is)(tcp|tls)://.*");
    }

    @Override
    public @Nullable Port open(
            String location, Map<String, String> options, @Nullable String user, @Nullable String password) {
        if (!serves(location)) {
            return null;
        }
        Locator locator = new Locator(location, options);
        return new RemotePort(new Connector(
                new Dialler(locator),
                new ClientFrame.Hello(UUID.randomUUID(), user, password),
                locator.millis("reconnectTimeout", 30_000),
                welcome -> true));
    }
}
