package io.parley.itests.adapter.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.TopicSession;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Pooled connections: their kinds of transaction, their logins, and what Jakarta EE forbids on them. */
public interface ConnectionCases {
    @Test
    default void eachPoolKeepsToItsKindOfTransaction() throws Exception {
        Fixture it = Fixture.get();
        for (String name : List.of(Factories.XA, Factories.LOCAL, Factories.NONE)) {
            ConnectionFactory factory = Fixture.lookUp(name);
            it.rollBack(() -> send(factory, "undone"));
            it.commit(() -> send(factory, "kept"));
            send(factory, "alone");

            assertThat(it.drain("Classic"))
                    .as(name)
                    .isEqualTo(
                            name.equals(Factories.NONE)
                                    ? List.of("undone", "kept", "alone")
                                    : List.of("kept", "alone"));
        }
    }

    @Test
    default void aReceiveJoinsTheTransaction() throws Exception {
        Fixture it = Fixture.get();
        it.send("Inbox", "key", "letter");
        it.rollBack(() -> assertThat(it.drain("Inbox")).containsExactly("letter"));
        it.commit(() -> assertThat(it.drain("Inbox")).containsExactly("letter"));

        assertThat(it.drain("Inbox")).isEmpty();
    }

    @Test
    default void aFactorysClientIdServesDurableSubscriptions() throws Exception {
        TopicConnectionFactory factory = Fixture.lookUp(Factories.XA);
        try (TopicConnection first = factory.createTopicConnection();
                JMSContext second = factory.createContext()) {
            TopicSession session = first.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
            Topic topic = session.createTopic("Prices");
            session.createDurableSubscriber(topic, "mine").close();
            session.createPublisher(topic).publish(session.createTextMessage("up"));

            assertThat(second.getClientID()).isEqualTo("pool");
            assertThat(second.createDurableConsumer(topic, "mine").receiveBodyNoWait(String.class))
                    .isEqualTo("up");
        }
    }

    @Test
    default void loginsAreChecked() throws Exception {
        Fixture.get().execute("CREATE LOGIN visitor WITH PASSWORD = 'right' GRANT SEND TO visitor");
        ConnectionFactory factory = Fixture.lookUp("parley/ConnectionFactory");
        try (JMSContext visitor = factory.createContext("visitor", "right")) {
            visitor.createProducer().send(visitor.createQueue("Visits"), "hello");
        }

        assertThat(Fixture.get().drain("Visits")).containsExactly("hello");
        assertThatThrownBy(() -> factory.createConnection("visitor", "wrong")).isInstanceOf(JMSSecurityException.class);
        assertThatThrownBy(Fixture.<ConnectionFactory>lookUp(Factories.WRONG_LOGIN)::createConnection)
                .isInstanceOf(JMSSecurityException.class);
    }

    @Test
    default void whatJakartaEeForbidsIsRefused() throws Exception {
        try (Connection connection =
                Fixture.<ConnectionFactory>lookUp("parley/ConnectionFactory").createConnection()) {
            Session session = connection.createSession(Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(session.createQueue("Classic"));

            assertThat(session.getAcknowledgeMode()).isEqualTo(Session.AUTO_ACKNOWLEDGE);
            for (ThrowingCallable call : List.<ThrowingCallable>of(
                    connection::createSession,
                    connection::stop,
                    () -> connection.setClientID("mine"),
                    () -> connection.setExceptionListener(failure -> {}),
                    () -> connection.createConnectionConsumer(session.createQueue("Classic"), null, null, 1),
                    () -> session.setMessageListener(message -> {}),
                    session::getMessageListener,
                    session::run,
                    () -> consumer.setMessageListener(message -> {}),
                    consumer::getMessageListener)) {
                assertThatThrownBy(call).hasMessageContaining("application server");
            }
        }
    }

    private static void send(ConnectionFactory factory, String body) throws JMSException {
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession();
            session.createProducer(session.createQueue("Classic")).send(session.createTextMessage(body));
        }
    }
}
