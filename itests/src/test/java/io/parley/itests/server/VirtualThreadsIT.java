package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With one carrier thread, any wait that pinned it would stop all the other virtual threads. */
@EnabledForJreRange(min = JRE.JAVA_21)
class VirtualThreadsIT {
    private static final int THREADS = 50;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitLeavesItsCarrierToOthers(boolean remote, @TempDir Path directory) throws Exception {
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djdk.virtualThreadScheduler.parallelism=1",
                        "-Djdk.virtualThreadScheduler.maxPoolSize=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        directory.resolve("data").toString(),
                        Boolean.toString(remote))
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
        try {
            assertThat(program.waitFor(2, TimeUnit.MINUTES) ? program.exitValue() : "stuck")
                    .as(Files.readString(directory.resolve("log")))
                    .isEqualTo(0);
        } finally {
            program.destroyForcibly();
        }
    }

    /** Each thread waits for the one before it, and they start last first. */
    public static void main(String[] arguments) throws Exception {
        String address = "127.0.0.1:" + Loopback.freePort();
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (EmbeddedBroker broker = EmbeddedBroker.open("file:" + arguments[0] + "?anonymous=on&listen=" + address);
                JMSContext shared = (Boolean.parseBoolean(arguments[1])
                                ? Parley.connectionFactory("tcp://" + address)
                                : broker.connectionFactory())
                        .createContext()) {
            List<Future<?>> runners = new ArrayList<>();
            for (int i = THREADS; i >= 0; i--) {
                int place = i;
                runners.add(threads.submit(() -> {
                    try (JMSContext context = shared.createContext(JMSContext.SESSION_TRANSACTED)) {
                        String baton = place == 0
                                ? "baton"
                                : context.createConsumer(context.createQueue("Place" + place))
                                        .receiveBody(String.class);
                        context.createProducer().send(context.createQueue("Place" + (place + 1)), baton);
                        context.commit();
                    }
                }));
            }
            for (Future<?> runner : runners) {
                runner.get();
            }
        }
    }
}
