package io.parley.jms.remote;

import io.parley.protocol.Port;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.client.ControlKey;
import io.parley.protocol.client.Locator;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reaches the broker that is running on a data directory, with full rights. */
public final class ControlPorts {
    private ControlPorts() {}

    /** Null if the directory names no broker, or the one that it names does not answer. */
    public static @Nullable Port open(Path directory) {
        ControlKey key;
        try {
            key = ControlKey.parse(Files.readString(directory.resolve(ControlKey.FILE)));
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.STORAGE,
                    directory.resolve(ControlKey.FILE) + " cannot be read: " + e
                            + ". Run this as the user that runs the broker.",
                    e);
        }
        if (key == null) {
            return null;
        }
        UUID client = UUID.randomUUID();
        try {
            return new RemotePort(new Connector(
                    new Dialler(new Locator("tcp://127.0.0.1:" + key.port(), Map.of())),
                    new ClientFrame.Hello(client, null, key.clientProof(client)),
                    0,
                    welcome -> ControlKey.matches(key.brokerProof(client), welcome.proof())));
        } catch (BrokerException e) {
            // A crash leaves the file behind, and the port may be anybody's by now.
            if (e.number() == Errors.UNAVAILABLE || e.number() == Errors.LOGIN_FAILED) {
                return null;
            }
            throw e;
        }
    }
}
