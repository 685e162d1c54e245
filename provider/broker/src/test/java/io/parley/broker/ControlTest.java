package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.protocol.Execution;
import io.parley.protocol.Port;
import io.parley.protocol.client.ControlKey;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line's way to a data directory. */
class ControlTest {
    @TempDir
    private Path directory;

    @Test
    void aRunningBrokerIsReachedThroughAPrivateFileThatGoesWithIt() throws IOException {
        Path file = directory.resolve(ControlKey.FILE);
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory);
                Port port = Directories.reach(directory)) {
            port.execute(Execution.alone("parley", "test", "CREATE QUEUE Made"));

            broker.execute("DROP QUEUE Made");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            String url = "tcp://127.0.0.1:"
                    + ControlKey.parse(Files.readString(file)).port();
            assertThatThrownBy(() -> Parley.connectionFactory(url).createConnection())
                    .isInstanceOf(JMSSecurityException.class);
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void aStaleFileThatLeadsToAnotherBrokerIsIgnored(@TempDir Path elsewhere) throws IOException {
        try (Served other = new Served(elsewhere, "&anonymous=on")) {
            Files.writeString(directory.resolve(ControlKey.FILE), new ControlKey(other.port, "0".repeat(64)).text());
            try (Port port = Directories.reach(directory)) {
                port.execute(Execution.alone("parley", "test", "CREATE QUEUE Made"));
            }

            assertThatThrownBy(() -> other.broker.execute("DROP QUEUE Made")).hasMessageContaining("does not exist");
        }
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory)) {
            broker.execute("DROP QUEUE Made");
        }
    }
}
