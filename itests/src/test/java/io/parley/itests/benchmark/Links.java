package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.Loopback;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two servers with 256 MB heaps: a 1 GB body beside a small dialog, then a topic with 200 subscribers that are away. */
public final class Links {
    private static final int SUBSCRIBERS = 200;

    private Links() {}

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = Scratch.create();
                ServerProcess a = ServerProcess.anonymous(
                        Files.createDirectory(scratch.path().resolve("a")), "256m", 0);
                ServerProcess b = ServerProcess.anonymous(
                        Files.createDirectory(scratch.path().resolve("b")), "256m", 0);
                JMSContext here = Parley.connectionFactory(a.url()).createContext();
                JMSContext there = Parley.connectionFactory(b.url()).createContext()) {
            Dialogs.of(there)
                    .execute(Stream.concat(Stream.of("Large", "Small"), subscribers())
                            .map(name ->
                                    "CREATE QUEUE %1$s CREATE SERVICE %1$s ON QUEUE %1$s ([DEFAULT])".formatted(name))
                            .collect(Collectors.joining("\n")));
            try (ServerProcess pair = new ServerProcess(
                    scratch.path(),
                    "128m",
                    "pair",
                    "--data",
                    "a/data",
                    "--to-data",
                    "b/data",
                    "--to-address",
                    "127.0.0.1:" + Loopback.freePort())) {
                pair.output();
            }
            largeBody(here, there);
            fanOut(here, there, scratch.path().resolve("a"));
        }
    }

    private static Stream<String> subscribers() {
        return IntStream.range(0, SUBSCRIBERS).mapToObj(i -> "Field" + i);
    }

    private static void largeBody(JMSContext here, JMSContext there) throws JMSException {
        BytesMessage large = here.createBytesMessage();
        byte[] block = new byte[1 << 20];
        for (int i = 0; i < 1024; i++) {
            large.writeBytes(block);
        }
        here.createProducer().send(here.createQueue("service:Large"), large);
        large.clearBody();
        long start = System.nanoTime();
        JMSConsumer small = there.createConsumer(there.createQueue("Small"));
        List<Long> waits = new ArrayList<>();
        while (Dialogs.of(here).transmitting(9).stream()
                .anyMatch(each -> each.farService().equals("Large"))) {
            long sent = System.nanoTime();
            here.createProducer().send(here.createQueue("service:Small"), "small");
            small.receive();
            waits.add((System.nanoTime() - sent) / 1_000_000);
        }
        Collections.sort(waits);
        System.out.printf(
                "1 GB crossed in %.1f s. Meanwhile %d small messages took %d ms at the median, and %d ms at worst.%n",
                (System.nanoTime() - start) / 1e9,
                waits.size(),
                waits.get(waits.size() / 2),
                waits.get(waits.size() - 1));
    }

    private static void fanOut(JMSContext here, JMSContext there, Path directory) {
        Dialogs.of(there).execute("ALTER ENDPOINT parley STATE = STOPPED");
        Dialogs.of(here)
                .execute(subscribers()
                        .map(name -> "CREATE SUBSCRIPTION %1$s ON TOPIC News TO SERVICE '%1$s'".formatted(name))
                        .collect(Collectors.joining("\n", "CREATE TOPIC News\n", "")));
        for (int i = 0; i < 200; i++) {
            here.createProducer().send(here.createTopic("News"), new byte[16 << 10]);
        }
        System.out.printf(
                "200 messages of 16 KiB wait for %d subscribers, in %d MB of disk.%n",
                SUBSCRIBERS, new Scratch(directory).megabytes());
        Dialogs.of(there).execute("ALTER ENDPOINT parley STATE = STARTED");
        await().forever().until(() -> Dialogs.of(here).transmitting(1).isEmpty());
        System.out.printf("Once all have them, the directory has %d MB.%n", new Scratch(directory).megabytes());
    }
}
