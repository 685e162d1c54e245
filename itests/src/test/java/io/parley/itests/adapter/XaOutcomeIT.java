package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.adapter.Bank.Fault;
import io.parley.itests.adapter.Bank.Placement;
import io.parley.itests.adapter.Database.Access;
import io.parley.itests.database.Tripwire.Step;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** With an XA data source, a group stays locked until the database has its outcome. */
@Tag("long")
class XaOutcomeIT {
    @ParameterizedTest(name = "JNT-3: {0}")
    @EnumSource(Platform.class)
    void noReaderSeesAStaleBalance(Platform platform, @TempDir Path directory) throws Exception {
        try (Bank bank = new Bank(platform, Access.XA, Placement.REMOTE, directory)) {
            bank.open();
            assertThat(bank.survive(Fault.SERVER_AND_BROKER)).isEqualTo(20);
            if (platform == Platform.WILDFLY) {
                // It can drop its record of a branch that has gone only if it knows the resource by name.
                await().atMost(ServerUnderTest.PATIENCE)
                        .ignoreExceptions()
                        .untilAsserted(() -> assertThat(recordsOf(bank.server))
                                .noneMatch(each -> each.contains("#ARJUNA#") && each.contains("parley")));
            }
            for (Fault fault : List.of(Fault.CUT, Fault.DATABASE, Fault.BROKER)) {
                assertThat(bank.survive(fault)).isEqualTo(20);
            }
            if (platform == Platform.WILDFLY) {
                bank.database.wire.arm("out:named;", Step.AFTER_PREPARE);
                bank.transactLater("named", "row,send");
                bank.database.wire.awaitHeld(1);
                String globalId = bank.database
                        .server
                        .query(
                                "SELECT encode(decode(split_part(gid, '_', 2), 'base64'), 'escape') FROM pg_prepared_xacts")
                        .get(0);
                assertThat(globalId)
                        .as("the node's name, which its configuration does not hold")
                        .endsWith(Files.readString(bank.server.base.resolve("data/tx-object-store/parley/server-id"))
                                .strip());
            } else {
                aRenamedHostLeavesNothingLocked(bank);
            }
        }
    }

    private static void aRenamedHostLeavesNothingLocked(Bank bank) throws Exception {
        List<String> keys = new ArrayList<>();
        for (Step step : List.of(Step.AFTER_PREPARE, Step.BEFORE_COMMIT)) {
            keys.add("renamed-" + step);
            bank.database.wire.arm("in:renamed-" + step + ";", step);
            bank.transact("renamed-" + step, "row,send");
            bank.transact("renamed-" + step, "row,send");
        }
        bank.database.wire.awaitHeld(2);
        bank.server.kill();
        bank.database.wire.cut();
        bank.server.renameHost();
        bank.server.start();
        bank.awaitBalanced(keys);
    }

    private static List<String> recordsOf(ServerUnderTest server) throws IOException {
        List<String> records = new ArrayList<>();
        try (Stream<Path> files = Files.walk(server.base.resolve("data/tx-object-store/ShadowNoFileLockStore"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                records.add(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return records;
    }
}
