package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each limit is met by a server with 64 MB of heap, which names it and goes on. */
@Timeout(180)
class LimitsIT {
    @Test
    void eachLimitIsARefusal(@TempDir Path directory) throws Exception {
        try (ServerProcess server = ServerProcess.anonymous(directory, "64m", 0)) {
            String url = server.url();
            ConnectionFactory factory = Parley.connectionFactory(url);
            try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
                    JMSContext admin = factory.createContext()) {
                Dialogs.of(admin).execute("""
      CREATE QUEUE S CREATE SERVICE S ON QUEUE S ([DEFAULT])
      CREATE QUEUE Few WITH QUOTA (MAX_MESSAGES = 10) CREATE QUEUE Small WITH QUOTA (MAX_SIZE = 1)
      """);
                Destination queue = context.createQueue("Q");
                Map<String, Runnable> limits = new LinkedHashMap<>();
                limits.put(
                        "limit is 256000",
                        () -> context.createProducer()
                                .setProperty("p", "x".repeat(1 << 20))
                                .send(queue, ""));
                limits.put(
                        "limit is 1024",
                        () -> context.createProducer()
                                .setProperty("JMSXGroupID", "x".repeat(2000))
                                .send(queue, ""));
                limits.put("128", () -> context.createProducer().send(context.createQueue("q".repeat(200)), ""));
                limits.put("64", () -> context.createConsumer(queue, "(".repeat(10_000) + "a" + ")".repeat(10_000)));
                limits.put(
                        "'Few' has reached its quota",
                        () -> repeat(context, () -> context.createProducer().send(context.createQueue("Few"), "")));
                limits.put(
                        "'Small' has reached its quota",
                        () -> repeat(
                                context,
                                () -> context.createProducer().send(context.createQueue("Small"), new byte[100_000])));
                limits.put(
                        "takes no more messages for service 'S'",
                        () -> repeat(
                                context,
                                () -> Dialogs.of(context).begin("S").to("S").open()));
                limits.put(
                        "heap is nearly full",
                        () -> repeat(
                                context,
                                () -> Dialogs.of(context)
                                        .execute(
                                                "DECLARE @h uniqueidentifier BEGIN DIALOG @h FROM SERVICE S TO SERVICE 'S' WHILE 1 = 1 SEND ON CONVERSATION @h")));
                limits.put("limit of 64 clients", () -> connectAll(factory));
                limits.forEach((text, work) -> {
                    assertThatThrownBy(work::run).hasMessageContaining(text);
                    context.rollback();
                    admin.createProducer().send(queue, text);
                    assertThat(admin.createConsumer(queue).receiveBody(String.class, 30_000))
                            .isEqualTo(text);
                });
                assertThat(guess(url))
                        .allMatch(answer -> answer.matches("(?s).*(Login failed|Too many logins).*"))
                        .anyMatch(answer -> answer.contains("Too many logins"));
                admin.createProducer().send(queue, "still there");
            }
        }
    }

    private static void repeat(JMSContext context, Runnable work) {
        for (int i = 0; i < 100_000; i++) {
            work.run();
        }
        context.commit();
    }

    private static void connectAll(ConnectionFactory factory) {
        List<JMSContext> open = new ArrayList<>();
        try {
            IntStream.range(0, 100).forEach(i -> open.add(factory.createContext()));
        } finally {
            open.forEach(JMSContext::close);
        }
    }

    private static List<String> guess(String url) {
        return IntStream.range(0, 200)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> catchThrowable(() -> Parley.connectionFactory(url).createContext("app", "guess" + i))
                                .getMessage(),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }
}
