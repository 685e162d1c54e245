package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.store.ProgressListener;
import io.parley.store.StoreException;
import io.parley.store.Survey;
import io.parley.testkit.FileTrees;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to a file is harmless or reported, and a salvage always yields a directory that opens. */
@Tag("slow")
class DamageTest {
    private final List<String> findings = new ArrayList<>();
    private final Backups backups = new Backups(ProgressListener.NONE, findings::add);
    private Path data;
    private Path saved;

    @BeforeEach
    void unpack(@TempDir Path directory) throws IOException {
        data = Sample.unpack(1, directory.resolve("data"));
        saved = directory.resolve("saved");
    }

    private static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.seek(offset);
            int old = out.read();
            out.seek(offset);
            out.write(old ^ 0x80);
        }
    }

    private static int find(Path file, String text) throws IOException {
        return Files.readString(file, StandardCharsets.ISO_8859_1).indexOf(text);
    }

    /** The records and bodies that can be read, and else the damage. */
    private List<Integer> survey(List<String> damage) throws IOException {
        List<Integer> read = new ArrayList<>();
        try (Survey survey = new Survey(data, found -> damage.add(found.getMessage()), ProgressListener.NONE)) {
            survey.records(chunk -> read.add(Arrays.hashCode(chunk)));
            survey.bodies(any -> true, (id, bytes) -> read.add(Arrays.hashCode(bytes)));
        } catch (StoreException e) {
            damage.add(e.getMessage());
        }
        return read;
    }

    @ParameterizedTest
    @ValueSource(strings = {"manifest", "snapshot", "bodies/1.bodies", "log/parley-1.log", "log/parley-2.log"})
    void aFlippedByteACutOrALossIsHarmlessOrReportedWithItsPlace(String name) throws Exception {
        Path file = data.resolve(name);
        byte[] sound = Files.readAllBytes(file);
        List<Integer> whole = survey(new ArrayList<>());
        int used = Math.max(
                16,
                new String(sound, StandardCharsets.ISO_8859_1)
                        .stripTrailing()
                        .trim()
                        .length());
        Random random = new Random(1);
        int reported = 0;
        for (int round = 0; round < 24; round++) {
            int offset = round < 3
                    ? 7 * round
                    : round % 2 == 0 ? random.nextInt(used) : Math.max(0, used - 1 - random.nextInt(6000));
            if (round == 23) {
                Files.delete(file);
            } else if (round > 20) {
                Files.write(file, Arrays.copyOf(sound, offset));
            } else {
                flip(file, offset);
            }
            List<String> damage = new ArrayList<>();
            List<Integer> read = survey(damage);
            if (damage.isEmpty() && !read.equals(whole)) {
                // The log may still hold all that a lost snapshot did.
                backups.verify(data, saved);
                Sample.assertWhole(saved);
                FileTrees.delete(saved);
            } else if (!damage.isEmpty()) {
                assertThat(damage.get(0))
                        .contains(file.toString())
                        .containsAnyOf("is damaged at offset", "is missing", "has format version");
                if (!damage.get(0).contains("has format version") && reported++ % 4 == 0) {
                    assertSalvages();
                }
            }
            Files.write(file, sound);
        }
        assertThat(reported).isPositive();
    }

    private void assertSalvages() {
        backups.verify(data, saved);
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved);
                JMSContext context = broker.connectionFactory().createContext()) {
            broker.execute("ALTER DATABASE parley SET ERROR_BROKER_CONVERSATIONS");
            Fixtures.send(context, "New", "key", "works");
            assertThat(Fixtures.drain(context, "New")).containsExactly("works");
        }
        FileTrees.delete(saved);
    }

    @Test
    void aSoundDirectoryIsSalvagedWholeAndLeftAsItWas() throws Exception {
        assertThat(backups.verify(data, saved))
                .isEqualTo(backups.verify(data, null))
                .isPositive();
        assertThat(findings).isEmpty();
        Sample.assertWhole(saved);
        Sample.assertWhole(data);
    }

    @Test
    void aDamagedBodyCostsOnlyItsMessage() throws IOException {
        Path file = data.resolve("bodies/1.bodies");
        flip(file, find(file, "in the snapshot"));
        backups.verify(data, saved);
        assertThat(findings).hasSize(2);
        assertThat(findings.get(0)).startsWith(file + " is damaged at offset 16");
        assertThat(findings.get(1)).contains("is lost in queue 'plain'", "key 'key'");
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved);
                JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(Fixtures.drain(context, "Plain")).hasSize(2).endsWith("in the log");
        }
    }

    @Test
    void aHoleInTheLogCostsItsBatchAndWhatFollowsIsKept() throws IOException {
        Path file = data.resolve("log/parley-1.log");
        flip(file, find(file, "in the log"));
        assertThatThrownBy(() -> EmbeddedBroker.open(data))
                .hasMessageContainingAll(file + " is damaged at offset", "parley verify");
        backups.verify(data, saved);
        assertThat(findings).singleElement().asString().contains("hole from position");
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved);
                JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(Fixtures.drain(context, "Plain")).hasSize(2).startsWith("in the snapshot");
            assertThat(Fixtures.drain(context, "Other")).containsExactly("committed");
        }
    }

    @Test
    void messagesWhoseQueueIsLostBecomeDeadLetters() throws IOException {
        flip(data.resolve("snapshot"), find(data.resolve("snapshot"), "Ordering"));
        backups.verify(data, saved);
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved);
                JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(Dialogs.of(context).browse("ParleyDeadLetters", 99))
                    .extracting(DialogMessage::text)
                    .contains("in the snapshot", "in the log", "<order/>");
        }
    }

    @Test
    void aNewerFormatIsRefusedByNameAndNothingIsWritten() throws IOException {
        byte[] manifest = Files.readAllBytes(data.resolve("manifest"));
        manifest[7] = 2;
        Files.write(data.resolve("manifest"), manifest);
        String[] before = data.toFile().list();
        assertThatThrownBy(() -> EmbeddedBroker.open(data))
                .hasMessageContainingAll("manifest has format version 2", "newer Parley");
        assertThatThrownBy(() -> backups.verify(data, saved)).hasMessageContaining("format version 2");
        assertThat(data.toFile().list()).containsExactlyInAnyOrder(before);
        assertThat(data.resolve("manifest")).hasBinaryContent(manifest);
    }

    @Test
    void aLostIndexCostsNoBody() throws IOException {
        flip(data.resolve("snapshot"), 80);
        backups.verify(data, saved);
        assertThat(findings).singleElement().asString().contains("snapshot is damaged at offset 45");
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved);
                JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(Fixtures.drain(context, "Plain")).hasSize(3);
        }
    }

    @Test
    void aLostManifestOrBatchFailsOnlyTheDialogWithTheGap() throws IOException {
        try (Site site = new Site(saved.getParent(), "young", "")) {
            site.order("first", "second", "third");
            data = site.directory;
        }
        Files.delete(data.resolve("manifest"));
        flip(data.resolve("log/parley-1.log"), find(data.resolve("log/parley-1.log"), "second"));
        backups.verify(data, saved);
        assertThat(findings).anyMatch(finding -> finding.contains("has a gap in its messages"));
        try (EmbeddedBroker broker = EmbeddedBroker.open(saved)) {
            assertThat(broker.execute("SELECT state FROM sys.conversation_endpoints WHERE is_initiator = 0")
                            .rows())
                    .containsExactly(List.of("ER"));
        }
    }
}
