package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A buyer's instance, with a healthy way to a shop's. */
abstract class Pair {
    static final String CONTRACT = "CREATE MESSAGE TYPE Ask CREATE CONTRACT Ordering (Ask SENT BY ANY) ";
    static final String ORDER =
            "DECLARE @h uniqueidentifier BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Shop' ON CONTRACT Ordering WITH ENCRYPTION = OFF; SEND ON CONVERSATION @h MESSAGE TYPE Ask ('tea') ";

    @TempDir
    Path directory;

    ConsoleNode a;
    ConsoleNode b;

    @BeforeEach
    void connect() throws IOException {
        a = new ConsoleNode(directory.resolve("a")).listen();
        b = new ConsoleNode(directory.resolve("b")).listen();
        a.trust(b, "B");
        b.trust(a, "A");
        a.broker.execute(CONTRACT
                + "CREATE QUEUE Receipts CREATE SERVICE Buyer ON QUEUE Receipts CREATE ROUTE ToShop WITH SERVICE_NAME = 'Shop', ADDRESS = "
                + b.address());
        b.broker.execute(
                CONTRACT
                        + "CREATE QUEUE Orders CREATE SERVICE Shop ON QUEUE Orders (Ordering, [DEFAULT]) GRANT SEND ON SERVICE::Shop TO A");
    }

    @AfterEach
    void close() {
        a.close();
        b.close();
    }

    void secure() {
        List.of(a, b)
                .forEach(node -> node.broker.execute(
                        "CREATE MASTER KEY CREATE CERTIFICATE Own WITH SUBJECT = 'Own' CREATE USER Far WITHOUT LOGIN"));
        a.broker.execute("CREATE CERTIFICATE Far AUTHORIZATION Far FROM BINARY = " + b.certificate("parley")
                + " CREATE REMOTE SERVICE BINDING ToShop TO SERVICE 'Shop' WITH USER = Far");
        b.broker.execute("CREATE CERTIFICATE Far AUTHORIZATION Far FROM BINARY = " + a.certificate("parley")
                + " GRANT SEND ON SERVICE::Shop TO Far");
    }

    void assertFlows() {
        a.broker.execute(ORDER);
        assertThat(b.broker
                        .execute("WAITFOR (RECEIVE TOP (1) CAST(message_body AS varchar) FROM Orders), TIMEOUT 20000")
                        .rows())
                .containsExactly(List.of("tea"));
    }
}
