package io.parley.jms.session;

import static io.parley.jms.Failures.simplified;
import static io.parley.jms.Failures.simplifiedRun;

import io.parley.jms.Failures;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The simplified API, over a connection and one session. */
public class ParleyContext implements JMSContext {
    final ParleyConnection connection;

    private final int mode;
    private final AtomicInteger sharers;
    private volatile @Nullable ParleySession session;
    private volatile boolean closed;
    private boolean autoStart = true;

    /** @param sharers how many open contexts use the connection */
    public ParleyContext(ParleyConnection connection, int mode, AtomicInteger sharers) {
        this.connection = connection;
        this.mode = mode;
        this.sharers = sharers;
    }

    ParleySession newSession() throws JMSException {
        return connection.createSession(mode);
    }

    /** Made at first use, so that the client id can still be set. */
    public final synchronized ParleySession session() throws JMSException {
        if (closed) {
            throw Failures.checked(Failures.illegalState("The context is closed."));
        }
        ParleySession current = session;
        if (current == null) {
            current = newSession();
            session = current;
        }
        return current;
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        simplifiedRun(() -> {
            session();
            connection.refuseInContainer("createContext");
            ParleyConnection.checkMode(sessionMode);
        });
        sharers.incrementAndGet();
        return new ParleyContext(connection, sessionMode, sharers);
    }

    @Override
    public JMSProducer createProducer() {
        return new ContextProducer(simplified(this::session));
    }

    @Override
    public JMSConsumer createConsumer(Destination destination) {
        return createConsumer(destination, null, false);
    }

    @Override
    public JMSConsumer createConsumer(Destination destination, @Nullable String selector) {
        return createConsumer(destination, selector, false);
    }

    @Override
    public JMSConsumer createConsumer(Destination destination, @Nullable String selector, boolean noLocal) {
        return consumer(() -> session().createConsumer(destination, selector, noLocal));
    }

    @Override
    public void setAutoStart(boolean on) {
        autoStart = on;
    }

    @Override
    public boolean getAutoStart() {
        return autoStart;
    }

    @Override
    public int getSessionMode() {
        return simplified(() -> session().getAcknowledgeMode());
    }

    @Override
    public void close() {
        ParleySession current = session;
        if (current != null) {
            simplifiedRun(current::close);
        }
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        if (sharers.decrementAndGet() == 0) {
            simplifiedRun(connection::close);
        }
    }

    @Override
    public @Nullable String getClientID() {
        return Failures.simplified(() -> Optional.ofNullable(connection.getClientID()))
                .orElse(null);
    }

    @Override
    public void setClientID(String id) {
        simplifiedRun(() -> connection.setClientID(id));
    }

    @Override
    public ConnectionMetaData getMetaData() {
        return simplified(() -> connection.getMetaData());
    }

    @Override
    public @Nullable ExceptionListener getExceptionListener() {
        return Failures.simplified(() -> Optional.ofNullable(connection.getExceptionListener()))
                .orElse(null);
    }

    @Override
    public void setExceptionListener(@Nullable ExceptionListener listener) {
        simplifiedRun(() -> connection.setExceptionListener(listener));
    }

    @Override
    public void start() {
        simplifiedRun(() -> connection.start());
    }

    @Override
    public void stop() {
        simplifiedRun(() -> connection.stop());
    }

    @Override
    public Message createMessage() {
        return simplified(() -> session().createMessage());
    }

    @Override
    public BytesMessage createBytesMessage() {
        return simplified(() -> session().createBytesMessage());
    }

    @Override
    public TextMessage createTextMessage() {
        return simplified(() -> session().createTextMessage());
    }

    @Override
    public TextMessage createTextMessage(@Nullable String text) {
        return simplified(() -> session().createTextMessage(text));
    }

    @Override
    public boolean getTransacted() {
        return simplified(() -> session().getTransacted());
    }

    @Override
    public void commit() {
        simplifiedRun(() -> session().commit());
    }

    @Override
    public void rollback() {
        simplifiedRun(() -> session().rollback());
    }

    @Override
    public void recover() {
        simplifiedRun(() -> session().recover());
    }

    @Override
    public void acknowledge() {
        simplifiedRun(() -> session().acknowledge());
    }

    @Override
    public Queue createQueue(String name) {
        return simplified(() -> session().createQueue(name));
    }

    @Override
    public MapMessage createMapMessage() {
        return simplified(() -> session().createMapMessage());
    }

    @Override
    public ObjectMessage createObjectMessage() {
        return simplified(() -> session().createObjectMessage());
    }

    @Override
    public ObjectMessage createObjectMessage(Serializable object) {
        return simplified(() -> session().createObjectMessage(object));
    }

    @Override
    public StreamMessage createStreamMessage() {
        return simplified(() -> session().createStreamMessage());
    }

    @Override
    public Topic createTopic(String name) {
        return simplified(() -> session().createTopic(name));
    }

    @Override
    public TemporaryQueue createTemporaryQueue() {
        return simplified(() -> session().createTemporaryQueue());
    }

    @Override
    public TemporaryTopic createTemporaryTopic() {
        return simplified(() -> session().createTemporaryTopic());
    }

    @Override
    public void unsubscribe(String name) {
        simplifiedRun(() -> session().unsubscribe(name));
    }

    @Override
    public QueueBrowser createBrowser(Queue queue) {
        return simplified(() -> session().createBrowser(queue));
    }

    @Override
    public QueueBrowser createBrowser(Queue queue, String selector) {
        return simplified(() -> session().createBrowser(queue, selector));
    }

    @Override
    public JMSConsumer createDurableConsumer(Topic topic, String name) {
        return consumer(() -> session().createDurableConsumer(topic, name));
    }

    @Override
    public JMSConsumer createDurableConsumer(Topic topic, String name, String selector, boolean noLocal) {
        return consumer(() -> session().createDurableConsumer(topic, name, selector, noLocal));
    }

    @Override
    public JMSConsumer createSharedConsumer(Topic topic, String name) {
        return consumer(() -> session().createSharedConsumer(topic, name));
    }

    @Override
    public JMSConsumer createSharedConsumer(Topic topic, String name, String selector) {
        return consumer(() -> session().createSharedConsumer(topic, name, selector));
    }

    @Override
    public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
        return consumer(() -> session().createSharedDurableConsumer(topic, name));
    }

    @Override
    public JMSConsumer createSharedDurableConsumer(Topic topic, String name, String selector) {
        return consumer(() -> session().createSharedDurableConsumer(topic, name, selector));
    }

    private JMSConsumer consumer(Failures.Call<ParleyConsumer> opening) {
        ParleyConsumer consumer = simplified(opening);
        if (autoStart) {
            start();
        }
        return new ContextConsumer(consumer);
    }
}
