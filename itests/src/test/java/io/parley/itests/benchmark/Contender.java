package io.parley.itests.benchmark;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.List;

/** A broker under test through JMS. Every one syncs every commit. */
interface Contender extends Entrant {
    /** How clients reach it. */
    enum Shape {
        IN_PROCESS,
        /** To a broker in a JVM of its own. */
        TCP,
        /** Two brokers joined over TLS, with the producers in one and the consumers in the other. */
        LINKED,
        /** Over TCP, with each commit on a second broker before it is acknowledged. Each has a JVM of its own. */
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

    @Override
    default Run.Result run(Workload workload, long millis) throws Exception {
        return Run.of(workload, this, millis);
    }

    default boolean offers(Shape shape) {
        return true;
    }
}
