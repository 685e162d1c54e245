package io.parley.itests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's recipes as they are written, and the commands under kills. */
class RecipesIT {
    @TempDir
    private Path directory;

    private ServerProcess server;
    private String url;

    @BeforeEach
    void start() throws IOException {
        server = ServerProcess.anonymous(directory, "256m", 0);
        url = server.url();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    /** With y as the answer to every question. */
    private String shell(String commands) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "sh", "-ec", "parley() { echo y | \"$LAUNCHER\" \"$@\"; }\n" + commands)
                .directory(directory.toFile())
                .redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of(
                        "LAUNCHER",
                        Path.of("../parley").toAbsolutePath().toString(),
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_OPTS",
                        "-XX:TieredStopAtLevel=1"));
        Process run = builder.start();
        String output = new String(run.getInputStream().readAllBytes(), UTF_8);
        assertThat(run.onExit().join().exitValue()).as(output).isZero();
        return output;
    }

    private JMSContext connect(int mode) {
        return Parley.connectionFactory(url).createContext(mode);
    }

    private static List<String> drain(JMSContext context, String queue) {
        try (JMSConsumer consumer = context.createConsumer(context.createQueue(queue))) {
            return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                    .takeWhile(Objects::nonNull)
                    .toList();
        }
    }

    @Test
    void eachRecipeWorksAsWritten() throws IOException {
        try (JMSContext context = connect(JMSContext.AUTO_ACKNOWLEDGE)) {
            Dialogs.of(context).execute("""
                    CREATE QUEUE Payments WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1)
                    CREATE QUEUE Orders CREATE SERVICE Shop ON QUEUE Orders ([DEFAULT]) CREATE QUEUE Paymnets;
                    SEND TO QUEUE Payments WITH KEY = 'account-7' ('bad'); BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK;
                    SEND TO QUEUE Payments WITH KEY = 'account-8' ('outage'); BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK;
                    SEND TO QUEUE Payments WITH KEY = 'account-7' ('behind'); SEND TO QUEUE Paymnets ('astray')""");
            Queue payments = context.createQueue("Payments");
            context.createProducer().setProperty("invoice", 1042).send(payments, "EUR 1OO");
            context.createProducer().setProperty("source", "loadtest").send(payments, "flood");
            context.createProducer()
                    .setProperty("JMSXGroupID", "order-9")
                    .send(context.createQueue("service:Shpo"), "tea");
            context.createSharedDurableConsumer(context.createTopic("Prices"), "reports")
                    .close();
            context.createProducer().send(context.createTopic("Prices"), "old");

            String page = Files.readString(Path.of("../docs/operations.md"));
            String recipes = Pattern.compile("(?s)```sh\n(.*?)```")
                    .matcher(page.substring(0, page.indexOf("## Backup and restore")))
                    .results()
                    .map(block -> block.group(1))
                    .collect(Collectors.joining());
            assertThat(shell(recipes))
                    .contains(
                            "PARKED",
                            "BLOCKED",
                            "Replay 1 message",
                            "Purged 1 message from subscription 'reports'",
                            "Login 'sa'");
            assertThat(drain(context, "Payments")).containsExactly("outage", "behind", "bad", "EUR 100", "astray");
            assertThat(drain(context, "service:Shop")).containsExactly("tea");
            assertThat(server.errors())
                    .contains("Audit:", "purged 1 message from queue 'Payments', where source = 'loadtest'");
        }
    }

    @Test
    void nothingIsDestroyedUnaskedOrImportedTwice() throws IOException {
        Files.writeString(directory.resolve("bad.jsonl"), "{\"text\": \"good\"}\n{\"text\": \n");
        assertThat(shell("""
                parley sql --data data -Q "CREATE QUEUE A"
                parley messages send --data data --queue A --key k --property p=v --text kept
                parley messages export --data data --queue A --to a.jsonl
                "$LAUNCHER" messages purge --data data --queue A </dev/null || echo declined
                parley messages export --data data --queue A --to a.jsonl || echo refused
                parley messages import --data data --queue A --from bad.jsonl || echo refused
                parley messages import --data data --queue A --from a.jsonl
                parley messages import --data data --queue A --from a.jsonl
                parley messages import --data data --queue A --from a.jsonl --again"""))
                .containsSubsequence(
                        "Purge 1 message from queue 'A'?",
                        "declined",
                        "a.jsonl exists",
                        "bad.jsonl, line 2",
                        "Imported 1",
                        "nothing was sent",
                        "Imported 1");
        try (JMSContext context = connect(JMSContext.AUTO_ACKNOWLEDGE)) {
            assertThat(drain(context, "A")).containsExactly("kept", "kept", "kept");
        }
    }

    @Test
    @DisplayName("OPS-3: an import sends what fits, and does not begin again because its file was edited")
    void anEditedFileIsNoticed() throws IOException {
        Files.write(
                directory.resolve("a.jsonl"),
                Stream.of("1", "2", "x").map("{\"text\": \"%s\"}"::formatted).toList());
        assertThat(shell("""
                parley sql --data data -Q "CREATE QUEUE A WITH QUOTA (MAX_MESSAGES = 2)"
                parley messages import --data data --queue A --from a.jsonl || sed -i s/:..x/:\\"3/ a.jsonl
                parley sql --data data -Q "ALTER QUEUE A WITH QUOTA (MAX_MESSAGES = NONE)"
                parley messages import --data data --queue A --from a.jsonl || parley messages import --data data --queue A --from a.jsonl --after 2""")).containsSubsequence("stopped after 2 messages", "give --after 2", "Imported 1");
        try (JMSContext context = connect(JMSContext.AUTO_ACKNOWLEDGE)) {
            assertThat(drain(context, "A")).containsExactly("1", "2", "3");
        }
    }

    @Test
    @DisplayName("OPS-1, OPS-3: an import and a move that are killed go on, and lose and double nothing")
    @Tag("long")
    void killsLoseNothing() throws IOException {
        int count = 20_000;
        Files.write(
                directory.resolve("many.jsonl"),
                IntStream.range(0, count)
                        .mapToObj(i -> "{\"key\": \"k%d\", \"text\": \"%d\"}".formatted(i % 100, i))
                        .toList());
        shell("parley sql --data data -Q 'CREATE QUEUE A CREATE QUEUE B'");
        for (String command : List.of("import --queue A --from many.jsonl", "move --queue A --to-queue B --yes")) {
            String[] arguments = ("messages " + command + " --data data").split(" ");
            String filled = command.startsWith("import") ? "A" : "B";
            try (JMSContext context = connect(JMSContext.AUTO_ACKNOWLEDGE);
                    ServerProcess running = new ServerProcess(directory, "128m", arguments)) {
                await().atMost(Duration.ofMinutes(2))
                        .pollInterval(Duration.ofMillis(5))
                        .failFast(() -> assertThat(running.errors()).doesNotContain("parley:"))
                        .until(() -> !Dialogs.of(context)
                                .execute("SELECT COUNT(*) FROM " + filled)
                                .rows()
                                .equals(List.of(List.of(0L))));
                server.kill();
            }
            start();
            ServerProcess.run(directory, arguments);
        }
        assertThat(ServerProcess.run(directory, "messages", "export", "--data", "data", "--queue", "B")
                        .lines()
                        .map(line -> line.replaceAll(".*\"text\":\"(\\d+).*", "$1"))
                        .toList())
                .isEqualTo(IntStream.range(0, count).mapToObj(Integer::toString).toList());
    }
}
