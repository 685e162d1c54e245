package io.parley.broker;

import io.parley.broker.instance.Instance;
import io.parley.broker.options.BrokerOptions;
import io.parley.jms.remote.ControlPorts;
import io.parley.protocol.Port;
import java.nio.file.Path;
import java.util.Map;

/** The command line's way to a data directory. */
public final class Directories {
    private Directories() {}

    /** A port to the broker that is running there; or else to the directory itself, opened with no links. */
    public static Port reach(Path directory) {
        Port running = ControlPorts.open(directory);
        if (running != null) {
            return running;
        }
        BrokerOptions options =
                BrokerOptions.of(directory.toAbsolutePath(), Map.of()).offline();
        Broker broker = new Broker(() -> Instance.storageFor(options), options);
        return new EmbeddedPort(
                broker,
                () -> {
                    throw new UnsupportedOperationException("The command line uses one port.");
                },
                broker::close);
    }
}
