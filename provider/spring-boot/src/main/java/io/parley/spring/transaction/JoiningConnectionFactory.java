package io.parley.spring.transaction;

import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.session.ParleyConnection;
import io.parley.jms.transaction.Enlistment;
import io.parley.protocol.Request;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.core.JmsTemplate;

/**
 * Gives connections whose sessions join the calling thread's Spring transaction at each call. They share one socket and
 * are cheap, so they need no pool. Thread-safe.
 */
public final class JoiningConnectionFactory implements ConnectionFactory {
    private static final int NEAR_FRAMES = 12;

    private final SharedClient shared;
    private final SpringTransactions transactions;

    public JoiningConnectionFactory(SharedClient shared, SpringTransactions transactions) {
        this.shared = shared;
        this.transactions = transactions;
    }

    @Override
    public Connection createConnection() throws JMSException {
        return connect(null, null);
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(user, password);
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return createContext(null, null, sessionMode);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password) {
        return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password, int sessionMode) {
        return Failures.simplified(() -> {
            ParleyConnection.checkMode(sessionMode);
            return connect(user, password).asContext(sessionMode);
        });
    }

    private ParleyConnection connect(@Nullable String user, @Nullable String password) throws JMSException {
        return Failures.classic(() -> {
            if (!shared.isOwnLogin(user, password)) {
                return new ParleyConnection(shared.open(user, password), new Joining(this::refuseInTransaction));
            }
            Client client = shared.get();
            return new ParleyConnection(
                    client.share(client.database()),
                    SpringTransactions.isActive() && isForSendAndReceive()
                            ? new Joining(() -> Request.NO_TRANSACTION)
                            : new Joining(() -> transactions.join(client.port())));
        });
    }

    /** After a crash nobody would have that login, to settle what it had left in doubt. */
    private long refuseInTransaction() {
        if (SpringTransactions.isActive()) {
            throw Failures.illegalState(
                    "In a Spring transaction only the login of parley.user can send or receive. Use a connection without a login of its own.");
        }
        return Request.NO_TRANSACTION;
    }

    /**
     * {@code JmsTemplate.sendAndReceive} must send at once, or it would wait for ever. It asks for its connection as
     * every other method does, so only the stack tells them apart.
     */
    private static boolean isForSendAndReceive() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(NEAR_FRAMES)
                        .anyMatch(frame -> frame.getMethodName().equals("executeLocal")
                                && frame.getClassName().equals(JmsTemplate.class.getName())));
    }

    /** Marks a connection as one of such a factory's. */
    record Joining(LongSupplier current) implements Enlistment {
        @Override
        public long transaction() {
            return current.getAsLong();
        }

        @Override
        public boolean isManaged() {
            return false;
        }
    }
}
