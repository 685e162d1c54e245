package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.broker.options.BrokerOptions;
import io.parley.protocol.Request;
import io.parley.store.Disk;
import io.parley.store.StoreSettings;
import jakarta.jms.JMSContext;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
@Tag("slow")
class FullDiskTest {
    private static final int CAPACITY_BYTES = 4 << 20;
    private static final String PADDING = " ".repeat(2000);

    @TempDir
    Path directory;

    private volatile long othersBytes;
    private volatile boolean bodiesFail;

    private final Disk small = new Disk() {
        @Override
        protected int logFileBytes() {
            return 64 << 10;
        }

        @Override
        protected long usableBytes(Path any) {
            return Math.max(0, CAPACITY_BYTES - othersBytes - sizeOf(directory.toFile()));
        }

        @Override
        protected void writing(Path file, long offset, long length) throws IOException {
            if (bodiesFail && file.getParent().endsWith("bodies")) {
                throw new IOException("Input/output error");
            }
            if (offset + length - Files.size(file) > usableBytes(file)) {
                throw new IOException("No space left on device");
            }
        }
    };

    private static long sizeOf(File file) {
        File[] inside = file.listFiles();
        return inside == null
                ? file.length()
                : Stream.of(inside).mapToLong(FullDiskTest::sizeOf).sum();
    }

    private Broker start() {
        return new Broker(
                () -> Fixtures.storage(small, directory, new StoreSettings(256 << 10, 64 << 10, 2 << 20)),
                BrokerOptions.of(directory, Map.of()));
    }

    private boolean takes(JMSContext context, int number) {
        try {
            Fixtures.send(context, "Q", "key", number + PADDING);
            return true;
        } catch (ResourceAllocationRuntimeException e) {
            assertThat(e).hasMessageContaining(bodiesFail ? "Input/output error" : "disk is nearly full");
            return false;
        }
    }

    private static void assertDrains(JMSContext context, int count) {
        assertThat(Fixtures.drain(context, "Q").stream().map(String::strip)).containsExactly(Fixtures.numbered(count));
    }

    @Test
    void sendsAreRefusedUntilConsumersHaveMadeRoom() {
        try (Broker broker = start();
                JMSContext context = Fixtures.connect(broker).asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            int sent = 0;
            while (takes(context, sent)) {
                sent++;
            }
            assertThat(sent).isGreaterThan(100);
            assertDrains(context, sent);
            await().atMost(Duration.ofMinutes(1)).until(() -> takes(context, 0));
            assertThat(broker.restarts()).isZero();
        }
    }

    /** LIM-3. */
    @Test
    void aStoreThatCannotWriteRefusesSendsUntilItCan() {
        try (Broker broker = start();
                JMSContext context = Fixtures.connect(broker).asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            bodiesFail = true;
            int sent = 0;
            while (takes(context, sent)) {
                sent++;
            }
            assertThat(EmbeddedPort.lent(broker)
                            .call(new Request.GetHealth())
                            .disk()
                            .fault())
                    .contains("Input/output error");
            bodiesFail = false;
            await().until(() -> EmbeddedPort.lent(broker)
                            .call(new Request.GetHealth())
                            .disk()
                            .fault()
                    == null);
            assertThat(takes(context, sent)).isTrue();
            assertDrains(context, sent + 1);
        }
    }

    @Test
    void aDiskThatSomethingElseHasFilledStillStartsAndDrains() throws IOException {
        try (Broker broker = start();
                JMSContext context = Fixtures.connect(broker).asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(directory.resolve("ballast")));
            IntStream.range(0, 200).forEach(i -> assertThat(takes(context, i)).isTrue());
        }
        othersBytes = CAPACITY_BYTES - sizeOf(directory.toFile());
        try (Broker broker = start();
                JMSContext context = Fixtures.connect(broker).asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            assertThat(takes(context, 200)).isFalse();
            assertDrains(context, 200);
            othersBytes = 0;
            await().until(() -> takes(context, 0));
        }
    }
}
