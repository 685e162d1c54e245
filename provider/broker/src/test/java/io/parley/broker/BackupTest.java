package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.broker.options.BrokerOptions;
import io.parley.store.Disk;
import io.parley.store.ProgressListener;
import io.parley.store.StoreSettings;
import io.parley.testkit.FileTrees;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@Tag("slow")
class BackupTest extends TwoSites {
    private final Backups backups = new Backups(ProgressListener.NONE, finding -> fail(finding));

    @Test
    void aBackupUnderLoadHoldsWholeTransactionsAndAllThatWasAcknowledged() throws Exception {
        AtomicInteger committed = new AtomicInteger();
        AtomicBoolean running = new AtomicBoolean(true);
        Path data = directory.resolve("busy");
        Broker broker = new Broker(
                () -> Fixtures.storage(Disk.REAL, data, new StoreSettings(1 << 20, 256 << 10, 0)),
                BrokerOptions.of(data, Map.of()));
        int[] acknowledged = new int[3];
        try (broker;
                JMSContext context = Fixtures.connect(broker).asContext(JMSContext.SESSION_TRANSACTED)) {
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
                while (running.get()) {
                    Fixtures.send(context, "Debits", "key", committed.toString());
                    Fixtures.send(context, "Credits", "key", committed + " ".repeat(4000));
                    context.commit();
                    committed.incrementAndGet();
                }
            });
            await().until(() -> Files.exists(data.resolve("snapshot")));
            for (int i = 0; i < acknowledged.length; i++) {
                acknowledged[i] = committed.get();
                backups.backUp(data, directory.resolve("backup" + i));
            }
            running.set(false);
            load.get();
        }
        for (int i = 0; i < acknowledged.length; i++) {
            long messages = backups.restore(directory.resolve("backup" + i), directory.resolve("restored" + i));
            assertThat(messages).isEven().isGreaterThanOrEqualTo(2L * acknowledged[i]);
            try (EmbeddedBroker restored = EmbeddedBroker.open(directory.resolve("restored" + i));
                    JMSContext context = restored.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
                for (String queue : List.of("Debits", "Credits")) {
                    assertThat(Fixtures.drain(context, queue).stream()
                                    .map(String::strip)
                                    .toList())
                            .isEqualTo(List.of(Fixtures.numbered((int) messages / 2)));
                }
            }
        }
    }

    private void restoreA(Runnable meanwhile) {
        backups.backUp(a.directory, directory.resolve("backup"));
        meanwhile.run();
        a.close();
        FileTrees.delete(a.directory);
        backups.restore(directory.resolve("backup"), a.directory);
        a.start();
    }

    @Test
    void aRestoredBrokerSendsNothingUntilItIsEnabled() {
        connect();
        assertDelivers("before");
        restoreA(() -> {});
        a.order("after");
        a.awaitStatus("disabled");
        a.execute("ALTER DATABASE parley SET ENABLE_BROKER");
        assertThat(b.orders(1)).containsExactly("after");
    }

    @Test
    void oneWhoseOriginalWentOnMustFailItsDialogs() {
        connect();
        assertDelivers("before");
        restoreA(() -> assertDelivers("not in the backup"));
        a.execute("ALTER DATABASE parley SET ENABLE_BROKER");
        a.order("would be taken for a repeat");
        a.awaitStatus("restored or cloned");
        a.execute("ALTER DATABASE parley SET ERROR_BROKER_CONVERSATIONS");
        assertThat(Fixtures.receive(a.context, "ParleyDeadLetters", 1)).containsExactly("would be taken for a repeat");
    }

    @Test
    void nothingIsOverwrittenAndABackupIsNeitherStartedNorRestoredDamaged() throws IOException {
        Path backup = directory.resolve("backup");
        assertThatThrownBy(() -> backups.backUp(a.directory, b.directory)).hasMessageContaining("is not empty");
        assertThatThrownBy(() -> backups.verify(a.directory, null)).hasMessageContaining("is in use");
        backups.backUp(a.directory, backup);
        assertThatThrownBy(() -> EmbeddedBroker.open(backup)).hasMessageContaining("parley restore");
        Files.delete(backup.resolve("log/parley-1.log"));
        assertThatThrownBy(() -> new Backups(ProgressListener.NONE, any -> {}).restore(backup, directory.resolve("c")))
                .hasMessageContaining("is damaged");
        assertThatThrownBy(() -> EmbeddedBroker.open(directory.resolve("c"))).hasMessageContaining("did not finish");
    }

    @Test
    void dataAndBackupsAreTheirOwnersAlone() throws IOException {
        backups.backUp(a.directory, directory.resolve("backup"));
        for (Path root : List.of(a.directory, directory.resolve("backup"))) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(each -> !each.endsWith("instance.pem") && !each.endsWith("trusted"))
                        .toList()) {
                    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .as("%s", file)
                            .endsWith("------");
                }
            }
        }
    }
}
