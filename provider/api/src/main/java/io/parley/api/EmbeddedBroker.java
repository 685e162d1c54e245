package io.parley.api;

import jakarta.jms.ConnectionFactory;
import java.net.URL;
import java.nio.file.Path;
import java.util.UUID;

/**
 * A broker inside this program. Needs {@code io.parley:parley-broker} on the class path. Thread-safe.
 *
 * <pre>{@code
 * try (EmbeddedBroker broker = EmbeddedBroker.inMemory();
 *         JMSContext context = broker.connectionFactory().createContext()) {
 *     broker.execute("CREATE QUEUE Orders; CREATE SERVICE Orders ON QUEUE Orders ([DEFAULT])");
 *     context.createProducer().send(context.createQueue("service:Orders"), "hello");
 * }
 * }</pre>
 */
public interface EmbeddedBroker extends AutoCloseable {
    /** Opens a new, empty broker that keeps nothing once it is closed: for tests. */
    static EmbeddedBroker inMemory() {
        return open("mem:" + UUID.randomUUID());
    }

    /** Opens the durable broker in a directory, creating both if need be. */
    static EmbeddedBroker open(Path directory) {
        return open("file:" + directory.toString().replace("%", "%25").replace("?", "%3F"));
    }

    /** Opens the broker at a provider URL such as {@code file:data?listen=127.0.0.1:4020} or {@code mem:test}. */
    static EmbeddedBroker open(String url) {
        return Parley.opener().open(url);
    }

    /** A factory for the URL's database, by default {@code parley}. It is an XAConnectionFactory too. */
    ConnectionFactory connectionFactory();

    /** A factory for another database of this broker. */
    ConnectionFactory connectionFactory(String database);

    /** Runs a script as {@link Dialogs#execute} does. Outside BEGIN TRANSACTION, each statement commits by itself. */
    Results execute(String script);

    /**
     * Applies a definitions file, all or nothing. What is unchanged since the last time is left alone, so it is safe at
     * every start.
     *
     * @throws ParleyException with file and line, if the file is malformed or needs a change that ALTER cannot make
     */
    void deploy(URL file);

    /** Closes the broker once its connections are closed too. */
    @Override
    void close();
}
