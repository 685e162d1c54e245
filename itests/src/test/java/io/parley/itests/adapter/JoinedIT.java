package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.adapter.Bank.Fault;
import io.parley.itests.adapter.Bank.Placement;
import io.parley.itests.adapter.Database.Access;
import io.parley.itests.database.Tripwire.Step;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows and messages commit as one on a plain data source. */
class JoinedIT {
    @TempDir
    private Path directory;

    @ParameterizedTest(name = "JNT-1, JNT-2, JNT-4, JNT-9: {0}")
    @EnumSource(Platform.class)
    void anEmbeddedBrokerAndPostgresqlAgree(Platform platform) throws Exception {
        try (Bank bank = new Bank(platform, Access.POSTGRESQL, Placement.EMBEDDED, directory)) {
            bank.open("nonAtomic=java:app/loose");
            readingNeedsNoMarker(bank);
            aKeptConnectionJoinsEachTransaction(bank);
            aFailedTransactionSendsNothing(bank);
            aMixtureIsRefused(bank);
            anApplicationsOwnDataSourceIsProbedAfterARestart(bank);
            bank.survive(Fault.CUT);
            bank.survive(Fault.DATABASE);
            bank.survive(Fault.SERVER_AND_DATABASE);
            await().atMost(ServerUnderTest.PATIENCE)
                    .until(() -> bank.sql("SELECT marker FROM parley_commits").isEmpty());
            postgresqlSendsAndReceives(bank, bank.database.server.url());
            if (platform == Platform.WILDFLY) {
                postgresqlSendsAndReceives(bank, "java:jboss/datasources/ExampleDS");
            }
        }
    }

    @ParameterizedTest(name = "JNT-1: {0}, {1}")
    @CsvSource({"WILDFLY, CLUSTER, POSTGRESQL", "PAYARA, REMOTE, MARIADB"})
    void aBrokerElsewhereAgrees(Platform platform, Placement placement, Access access) throws Exception {
        try (Bank bank = new Bank(platform, access, placement, directory)) {
            bank.open();
            for (Fault fault : List.of(Fault.CUT, Fault.BROKER, Fault.DATABASE)) {
                assertThat(bank.survive(fault)).isEqualTo(20);
            }
        }
    }

    @Tag("long")
    @ParameterizedTest(name = "JNT-1: {0}, {1}, {2}")
    @CsvSource({"WILDFLY, REMOTE, POSTGRESQL", "PAYARA, CLUSTER, POSTGRESQL", "WILDFLY, REMOTE, MARIADB"})
    void twoHundredFaultsLoseNothing(Platform platform, Placement placement, Access access) throws Exception {
        List<Fault> faults = List.of(Fault.CUT, Fault.BROKER, Fault.DATABASE, Fault.SERVER, Fault.SERVER_AND_DATABASE);
        Random random = new Random(1);
        try (Bank bank = new Bank(platform, access, placement, directory)) {
            bank.open();
            for (int struck = 0; struck < 200; ) {
                struck += bank.survive(faults.get(struck < 80 ? struck / 20 : random.nextInt(faults.size())));
            }
        }
    }

    /** H2 would lose its last commits in the kill, were it not made to write them. */
    @Tag("long")
    @ParameterizedTest(name = "JNT-5: {0}")
    @EnumSource(Platform.class)
    void anEmbeddedH2KeepsWhatItCommitted(Platform platform) throws Exception {
        try (Bank bank = new Bank(platform, Access.H2, Placement.EMBEDDED, directory)) {
            bank.open();
            List<String> keys = List.of("jdbc", "jpa");
            for (int i = 0; i < 50; i++) {
                bank.transact(keys.get(i % 2), "row,send");
            }
            bank.server.kill();
            bank.server.start();
            bank.awaitBalanced(keys);
            assertThat(bank.receipts("jdbc")).hasSize(25);
        }
    }

    /** OBX-1, OBX-8: by the adapter's own driver, or by one of the server's data sources. */
    private static void postgresqlSendsAndReceives(Bank bank, String location) throws Exception {
        List<String> sql = List.of("sql", "--data", bank.server.data().toString(), "-Q");
        Consumer<String> run = script -> assertDoesNotThrow(() -> ServerUnderTest.parley(
                Stream.concat(sql.stream(), Stream.of(script)).toList()));
        run.accept(
                "DROP QUEUE IF EXISTS Echo CREATE QUEUE Echo WITH ACTIVATION (PROCEDURE_NAME = Shop.[public].echo, MAX_QUEUE_READERS = 2, EXECUTE AS OWNER)"
                        + " CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '" + location
                        + (location.startsWith("java:") ? "')" : "', USER = 'sa', PASSWORD = 'sa')"));
        bank.database.server.query(
                "CREATE TABLE heard (body text)",
                "CREATE OR REPLACE PROCEDURE echo(m parley.message) LANGUAGE sql AS 'INSERT INTO heard VALUES (m.body)'",
                "SELECT parley.send('Echo', 'hello')");
        await().atMost(ServerUnderTest.PATIENCE)
                .until(() ->
                        bank.database.server.query("SELECT body FROM heard").equals(List.of("hello")));
        await().atMost(ServerUnderTest.PATIENCE)
                .until(() -> bank.parley("in-doubt").contains("No branch"));
        run.accept("DROP EXTERNAL DATA SOURCE Shop");
        bank.database.server.query("DROP TABLE heard");
    }

    private static void readingNeedsNoMarker(Bank bank) throws Exception {
        bank.transact("reader", "read,kept");
        assertThat(bank.receipts("reader")).hasSize(1);
        assertThat(bank.sql("SELECT tablename FROM pg_tables WHERE tablename LIKE 'parley%'"))
                .isEmpty();
    }

    private static void aKeptConnectionJoinsEachTransaction(Bank bank) throws Exception {
        assertThatIOException().isThrownBy(() -> bank.transact("undone", "kept,kept,kept,doom"));
        assertThatIOException().isThrownBy(() -> bank.transact("undone", "doom,kept"));
        assertThatIOException().isThrownBy(() -> bank.transact("apart", "kept,keptApart,kept,doom"));
        bank.transact("done", "kept,row,kept");
        assertThat(bank.receipts("undone")).isEmpty();
        assertThat(bank.receipts("apart")).hasSize(1);
        assertThat(bank.receipts("done")).hasSize(2);
    }

    /** PostgreSQL answers its COMMIT with a rollback, and no error. */
    private static void aFailedTransactionSendsNothing(Bank bank) throws Exception {
        assertThatIOException().isThrownBy(() -> bank.transact("careless", "row,kept,swallow"));
        assertThat(bank.receipts("careless")).isEmpty();
    }

    private static void aMixtureIsRefused(Bank bank) throws Exception {
        assertThatIOException().isThrownBy(() -> bank.transact("mixed", "kept,row,xaRow"));
        assertThatIOException().isThrownBy(() -> bank.transact("mixed", "kept,row,secondRow"));
        await().untilAsserted(() -> assertThat(bank.server.log()).contains("cannot be atomic", "nonAtomic="));
        assertThat(bank.receipts("mixed")).isEmpty();
        assertThat(bank.sql("SELECT name FROM account WHERE name LIKE '%mixed%'"))
                .isEmpty();

        // With a marker, the wire would hold it for good.
        bank.database.wire.arm("loose:accepted;", Step.BEFORE_MARKER);
        bank.transact("accepted", "kept,looseRow");
        bank.database.wire.disarm();
        assertThat(bank.receipts("accepted")).hasSize(1);
        assertThat(bank.sql("SELECT name FROM account WHERE name LIKE '%accepted%'"))
                .hasSize(1);
    }

    private static void anApplicationsOwnDataSourceIsProbedAfterARestart(Bank bank) throws Exception {
        bank.database.wire.arm("out:late;", Step.BEFORE_COMMIT);
        bank.transactLater("late", "secondRow,send");
        bank.database.wire.awaitHeld(1);
        bank.server.kill();
        bank.server.start();
        String session = bank.database
                .server
                .query(
                        "SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL AND xact_start < now() - interval '3 s'")
                .get(0);
        await().atMost(ServerUnderTest.PATIENCE)
                .untilAsserted(
                        () -> assertThat(bank.parley("in-doubt")).contains("pg_terminate_backend(" + session + ")"));
        // The COMMIT arrives at last.
        bank.database.wire.resume();
        bank.awaitBalanced(List.of("late"));
    }
}
