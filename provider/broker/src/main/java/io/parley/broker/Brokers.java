package io.parley.broker;

import io.parley.broker.instance.Instance;
import io.parley.broker.options.BrokerOptions;
import io.parley.protocol.Port;
import io.parley.protocol.PortProvider;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens {@code file:} and {@code mem:} brokers: one for each location, running while any port to it is open. */
public final class Brokers implements PortProvider {
    private static final Map<String, Shared> RUNNING = new HashMap<>();

    private static final class Shared {
        final String location;
        final BrokerOptions options;
        final Broker broker;
        int ports;

        Shared(String location, BrokerOptions options) {
            this.location = location;
            this.options = options;
            this.broker = new Broker(() -> Instance.storageFor(options), options);
        }
    }

    @Override
    public @Nullable Port open(
            String location, Map<String, String> given, @Nullable String user, @Nullable String password) {
        if (!location.startsWith("file:") && !location.startsWith("mem:")) {
            return null;
        }
        Path directory = location.startsWith("file:") ? directoryOf(location.substring("file:".length())) : null;
        BrokerOptions options = BrokerOptions.of(directory, given);
        String key = directory == null ? location : "file:" + directory;
        Port port;
        synchronized (RUNNING) {
            Shared shared = RUNNING.computeIfAbsent(key, any -> new Shared(key, options));
            options.checkAgainst(shared.options, given, key);
            port = claim(shared);
        }
        try (port) {
            return user == null || user.isEmpty() ? port.share() : port.shareAs(user, password);
        }
    }

    private static Port claim(Shared shared) {
        synchronized (RUNNING) {
            if (RUNNING.get(shared.location) != shared) {
                throw new BrokerException(Errors.UNAVAILABLE, "The broker at " + shared.location + " is closed.");
            }
            shared.ports++;
            return new EmbeddedPort(shared.broker, () -> claim(shared), () -> release(shared));
        }
    }

    private static void release(Shared shared) {
        synchronized (RUNNING) {
            if (--shared.ports == 0) {
                RUNNING.remove(shared.location);
                shared.broker.close();
            }
        }
    }

    /** Two spellings of one directory must find one broker. */
    private static Path directoryOf(String text) {
        if (text.isBlank()) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The provider URL file: needs a directory, as in file:data.");
        }
        try {
            Path directory = Path.of(text).toAbsolutePath().normalize();
            Path existing = directory;
            while (existing.getParent() != null && !Files.exists(existing)) {
                existing = existing.getParent();
            }
            return existing.toRealPath().resolve(existing.relativize(directory));
        } catch (IOException | InvalidPathException e) {
            throw new BrokerException(Errors.STORAGE, "'" + text + "' cannot be used as a data directory: " + e, e);
        }
    }
}
