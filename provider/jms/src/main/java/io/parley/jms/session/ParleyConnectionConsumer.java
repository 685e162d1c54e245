package io.parley.jms.session;

import io.parley.jms.Failures;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.protocol.Request;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;

/** Loads each message into a session of an application server's pool. Its group stays locked all the way. */
final class ParleyConnectionConsumer implements ConnectionConsumer {
    private final ParleySession source;
    private final ServerSessionPool pool;

    /** Takes over a session that acknowledges nothing by itself, and its one consumer. */
    ParleyConnectionConsumer(ParleySession source, ParleyConsumer consumer, ServerSessionPool pool)
            throws JMSException {
        this.source = source;
        this.pool = pool;
        consumer.setMessageListener(this::load);
    }

    @Override
    public ServerSessionPool getServerSessionPool() throws JMSException {
        Failures.classicRun(source::checkOpen);
        return pool;
    }

    @Override
    public void close() throws JMSException {
        source.close();
    }

    private void load(Message message) {
        // The pool's sessions must not share this delivery's locks, or two of them could work on one group.
        CurrentDelivery.leave();
        try {
            ServerSession server = pool.getServerSession();
            if (!(server.getSession() instanceof ParleySession session)) {
                throw new JMSException("The pool's sessions must be Parley's own, not "
                        + server.getSession().getClass() + ".");
            }
            session.loaded.add(new LoadedMessages.Item((ParleyMessage) message, source.work.detach()));
            server.start();
        } catch (JMSException | RuntimeException e) {
            source.work.rollback(Request.Blame.FAILED, e);
            source.report(
                    e instanceof JMSException checked
                            ? checked
                            : new JMSException("The server session pool failed: " + e));
        }
    }
}
