package io.parley.jms.factory;

import io.parley.api.Activation;
import io.parley.api.Procedure;
import io.parley.jms.Background;
import io.parley.jms.FailureLog;
import io.parley.jms.activation.Feed;
import io.parley.jms.activation.Handler;
import io.parley.jms.activation.ListenerCall;
import io.parley.jms.activation.Monitor;
import io.parley.jms.activation.Starter;
import io.parley.jms.client.Client;
import io.parley.jms.session.ParleyConnection;
import io.parley.jms.session.ParleyContext;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A {@link Procedure} in a plain program. Each delivery gets a transacted context of its own. */
final class RegisteredProcedure implements Handler, Activation {

    private final ParleyConnectionFactory factory;
    private final String name;
    private final Procedure procedure;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Starter starter = new Starter(Background::run);
    private final Monitor monitor;
    private @Nullable Client client;

    RegisteredProcedure(ParleyConnectionFactory factory, String name, Procedure procedure) {
        this.factory = factory;
        this.name = name;
        this.procedure = procedure;
        // A queue that names a procedure by ALTER may have no limit of its own.
        this.monitor = new Monitor("Procedure '" + name + "'", this, starter, 1, 1);
    }

    Activation start() {
        try {
            monitor.start();
        } catch (BrokerException e) {
            close();
            throw e;
        }
        Background.run(starter);
        return this;
    }

    @Override
    public synchronized Feed bind() {
        if (client == null || client.port().hasEnded()) {
            client = factory.open();
        }
        client.port().call(new Request.Use(client.database()));
        return Feed.ofProcedure(client, name, false, null);
    }

    @Override
    public void deliver(Client from, List<Message> messages, long hold) throws JMSException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try (ParleyContext context = new ParleyContext(
                new ParleyConnection(from.share(from.database()), null),
                Session.SESSION_TRANSACTED,
                new AtomicInteger(1))) {
            SessionWork work = context.session().work;
            from.port().call(new Request.Adopt(hold, work.transaction()));
            try {
                ListenerCall.run(messages.get(0), () -> run(context, messages.get(0)));
            } catch (RuntimeException | Error e) {
                FailureLog.warn("Procedure '" + name + "'", e);
                work.rollback(Request.Blame.FAILED, e);
                return;
            }
            work.commit();
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    private void run(ParleyContext context, Message message) {
        try {
            procedure.run(context, message);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new CompletionException(e);
        }
    }

    @Override
    public void close() {
        monitor.stop();
        starter.close();
        synchronized (this) {
            if (client != null) {
                client.close();
            }
            client = null;
        }
    }
}
