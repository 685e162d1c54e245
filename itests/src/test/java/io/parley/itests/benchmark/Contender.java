package io.parley.itests.benchmark;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.List;

/** A broker under test. Every one syncs every commit. */
interface Contender {
    /** How clients reach it. */
    enum Shape {
        IN_PROCESS,
        TCP,
        /** Two brokers joined over TLS, with the producers in one and the consumers in the other. */
        LINKED,
        /** Over TCP, with each commit on a second broker before it is acknowledged. */
        REPLICATED
    }

    /** Where one side's clients connect. The factory makes XA connections too. */
    record Side(ConnectionFactory factory, String queue) {}

    /** What is running, and what to close afterwards, in order. */
    record Running(Side producers, Side consumers, List<AutoCloseable> parts) implements AutoCloseable {
        @Override
        public void close() throws Exception {
            for (AutoCloseable part : parts) {
                part.close();
            }
        }
    }

    Running start(Path directory, Shape shape) throws Exception;

    default boolean offers(Shape shape) {
        return true;
    }
}
