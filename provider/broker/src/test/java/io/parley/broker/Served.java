package io.parley.broker;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A broker that clients reach in its process or over loopback, and the contexts that a test has opened. */
public final class Served implements AutoCloseable {
    public final int port;
    public final EmbeddedBroker broker;

    private final String location;
    private final List<JMSContext> contexts = new ArrayList<>();

    public Served(Path directory, String options) throws IOException {
        port = Loopback.freePort();
        location = "file:" + directory;
        broker = EmbeddedBroker.open(location + "?listen=127.0.0.1:" + port + options);
    }

    /** The scheme is {@code file}, {@code tcp} or {@code tls}. */
    public String url(String scheme) {
        return scheme.equals("file") ? location : scheme + "://127.0.0.1:" + port;
    }

    public JMSContext context(String url, int mode) {
        ConnectionFactory factory = url.equals(location) ? broker.connectionFactory() : Parley.connectionFactory(url);
        return keep(factory.createContext(mode));
    }

    public JMSContext keep(JMSContext context) {
        contexts.add(context);
        return context;
    }

    @Override
    public void close() {
        contexts.forEach(JMSContext::close);
        broker.close();
    }
}
