package io.parley.itests.joram;

import io.parley.api.EmbeddedBroker;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The Joram JMS conformance suite, in process and over TCP. */
class JoramIT {
    private static final List<String> CLASSES = List.of(
            "connection.ConnectionTest",
            "connection.TopicConnectionTest",
            "message.MessageBodyTest",
            "message.MessageDefaultTest",
            "message.MessageTypeTest",
            "message.headers.MessageHeaderTest",
            "message.properties.JMSXPropertyTest",
            "message.properties.MessagePropertyConversionTest",
            "message.properties.MessagePropertyTest",
            "queue.QueueBrowserTest",
            "queue.TemporaryQueueTest",
            "selector.SelectorSyntaxTest",
            "selector.SelectorTest",
            "session.QueueSessionTest",
            "session.SessionTest",
            "session.TopicSessionTest",
            "session.UnifiedSessionTest",
            "topic.TemporaryTopicTest");

    private static String embedded;
    private static String remote;
    private static EmbeddedBroker broker;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        remote = "tcp://127.0.0.1:" + Loopback.freePort();
        embedded = "file:" + directory;
        broker = EmbeddedBroker.open(embedded + "?anonymous=on&listen=" + remote);
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @TestFactory
    Stream<DynamicTest> inProcess() throws ClassNotFoundException {
        return tests(embedded);
    }

    @TestFactory
    Stream<DynamicTest> overTcp() throws ClassNotFoundException {
        return tests(remote);
    }

    private static Stream<DynamicTest> tests(String url) throws ClassNotFoundException {
        List<junit.framework.Test> tests = new ArrayList<>();
        for (String name : CLASSES) {
            tests.addAll(Collections.list(new TestSuite(Class.forName("org.objectweb.jtests.jms.conform." + name)
                            .asSubclass(TestCase.class))
                    .tests()));
        }
        return tests.stream().map(test -> DynamicTest.dynamicTest(test.toString(), () -> run(test, url)));
    }

    private static void run(junit.framework.Test test, String url) {
        // A database for each test, so that none sees another's leftovers.
        String database = "test" + UUID.randomUUID().toString().replace("-", "");
        broker.execute("CREATE DATABASE " + database);
        JoramAdmin.url = url + "?database=" + database;
        TestResult result = new TestResult();
        test.run(result);
        for (TestFailure failure : Stream.concat(
                        Collections.list(result.errors()).stream(), Collections.list(result.failures()).stream())
                .toList()) {
            throw new AssertionError(test + ": " + failure.exceptionMessage(), failure.thrownException());
        }
    }
}
