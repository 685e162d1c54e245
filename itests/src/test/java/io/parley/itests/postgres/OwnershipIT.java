package io.parley.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import io.parley.itests.server.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/** Setting an outbox up, and keeping it to one broker. */
class OwnershipIT extends ShopFixture {
    @Test
    @DisplayName("OBX-10: a user who may not create the schema gets the owner's script")
    void theOwnersScript() throws Exception {
        String notice = String.join(
                "",
                broker.execute(source().replace("'parley'", "'app'") + "CREATE QUEUE Plain")
                        .printed());
        assertThat(outbox("state_desc")).isEqualTo("NOT_INSTALLED");
        assertThat(diagnose()).contains("CREATE SCHEMA IF NOT EXISTS parley");
        sql(notice.substring(notice.indexOf("CREATE SCHEMA")));
        awaitState("RUNNING");
        sqlAs("app", "SELECT parley.allow('parley', 'Plain')");
        sql("SELECT parley.send('Plain', 'a')");
        awaitTexts("Plain", "a");
    }

    @Test
    void aDefinitionsFileInstallsItAndANewerSchemaIsRefused() throws Exception {
        broker.deploy(Files.writeString(directory.resolve("parley.sql"), source())
                .toUri()
                .toURL());
        sql("UPDATE parley.owner SET version = 99");
        restart(directory.resolve("data"));
        awaitState("REFUSED");
        assertThat(outbox("last_error")).contains("version 99", "Upgrade the broker");
    }

    @Test
    void theManualsExampleRuns() throws Exception {
        String page = Files.readString(Path.of("../docs/postgresql.md"));
        broker.execute(page.replaceFirst("(?s).*?-Q \"(.*?)\"\n.*", "$1")
                .replace("jdbc:postgresql://127.0.0.1/shop", location())
                .replace("'shop'", "'sa'"));
        sqlAs("sa", page.replaceFirst("(?s).*?```plpgsql(.*?)```.*", "$1"));
        eventually(() ->
                assertThat(sqlAs("sa", "SELECT item_log::text FROM item_log")).containsExactly("(7,2.50)"));
    }

    @Test
    void aSourceMayDoWithoutAnOutbox() throws SQLException {
        broker.execute(source().replace(");", ", OUTBOX = OFF);"));
        assertThat(column("SELECT name FROM sys.dm_broker_outboxes")).isEmpty();
        assertThat(sql("SELECT to_regnamespace('parley') IS NULL")).containsExactly("t");
        broker.execute("ALTER EXTERNAL DATA SOURCE Shop SET OUTBOX = ON");
        assertThat(outbox("state_desc")).isEqualTo("RUNNING");
    }

    @Test
    @DisplayName("OBX-7: a second broker is refused until the outbox is handed over")
    void aSecondBroker() throws SQLException {
        broker.execute(source() + "CREATE QUEUE Plain");
        try (EmbeddedBroker first = broker) {
            broker = EmbeddedBroker.open(directory.resolve("second"));
            assertThat(broker.execute(source() + "CREATE QUEUE Plain").printed())
                    .singleElement()
                    .asString()
                    .contains("belongs to another broker");
            sql("SELECT parley.send('Plain', 'a')");
            awaitDrained();
            sql(wayOut(), "SELECT parley.send('Plain', 'b')");
            awaitTexts("Plain", "b");
            eventually(() -> assertThat(
                            first.execute("SELECT state_desc, (SELECT COUNT(*) FROM Plain) FROM sys.dm_broker_outboxes")
                                    .rows())
                    .containsExactly(List.of("REFUSED", 1L)));
        }
    }

    @Test
    void aSecondSourceOfTheSameBrokerWaitsForTheFirstToGo() {
        broker.execute(source());
        assertThat(broker.execute(source().replace("Shop", "Again")).printed())
                .singleElement()
                .asString()
                .contains("belongs to data source 'Shop'");
        broker.execute("DROP EXTERNAL DATA SOURCE Shop");
        awaitState("RUNNING");
    }

    @Test
    @DisplayName("OBX-7: a copy of the broker is refused, and does not disturb the original")
    void aCopyOfTheBroker() throws Exception {
        broker.execute(source() + "CREATE QUEUE Plain");
        sql("SELECT parley.send('Plain', 'a')");
        awaitTexts("Plain", "a");
        ServerProcess.run(directory, "backup", "--data", "data", "--to", "backup");
        ServerProcess.run(directory, "restore", "--from", "backup", "--data", "copy");
        sql("SELECT parley.send('Plain', 'b')");
        awaitTexts("Plain", "a", "b");
        try (EmbeddedBroker original = broker) {
            broker = EmbeddedBroker.open(directory.resolve("copy"));
            awaitState("REFUSED");
            assertThat(outbox("last_error")).contains("is a copy or was restored");
            sql("SELECT parley.send('Plain', 'c')");
            eventually(() ->
                    assertThat(original.execute("SELECT * FROM Plain").rows()).hasSize(3));
        }
        sql("SELECT parley.send('Plain', 'd')");
        eventually(() -> assertThat(outbox("messages")).isEqualTo("1"));
        sql(wayOut());
        awaitTexts("Plain", "a", "d");
    }

    @Test
    @DisplayName("OBX-7: a restored database is refused, and its old rows are not sent again unasked")
    void aRestoredDatabase() throws Exception {
        broker.execute(source() + "CREATE QUEUE Plain");
        broker.close();
        sql("SELECT parley.send('Plain', 'a')");
        server.backUp();
        broker = EmbeddedBroker.open(directory.resolve("data"));
        awaitTexts("Plain", "a");
        server.restore();
        awaitState("REFUSED");
        String error = outbox("last_error");
        assertThat(error).contains("was restored");
        assertThat(texts("Plain")).containsExactly("a");
        sql(
                "DELETE FROM parley.outbox",
                error.substring(error.indexOf("DELETE FROM")),
                "SELECT parley.send('Plain', 'b')");
        awaitTexts("Plain", "a", "b");
    }

    @Test
    void theCommandLineRelaysNothing() throws Exception {
        broker.execute(source() + "CREATE QUEUE Plain");
        broker.close();
        sql("SELECT parley.send('Plain', 'a')");
        assertThat(
                        ServerProcess.run(
                                directory,
                                "sql",
                                "--data",
                                "data",
                                "-Q",
                                "WHILE EXISTS (SELECT * FROM sys.dm_broker_outboxes WHERE state_desc = 'STARTING') WAITFOR DELAY '00:00:00.050' SELECT state_desc FROM sys.dm_broker_outboxes"))
                .contains("OFFLINE");
        assertThat(sql("SELECT count(*) FROM parley.outbox")).containsExactly("1");
        broker = EmbeddedBroker.open(directory.resolve("data"));
        awaitTexts("Plain", "a");
    }

    private String wayOut() {
        return outbox("last_error").replaceAll("(?s).*(SELECT parley.hand_over\\(.*?\\)).*", "$1");
    }
}
