package io.parley.jms.session;

import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.message.Messages;
import io.parley.jms.message.ParleyMessage;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists a queue's receivable messages in order of arrival, a page at a time. */
final class ParleyBrowser implements QueueBrowser {
    private static final int PAGE = 256;

    private final ParleySession session;
    private final Queue queue;
    private final Source source;
    private final String name;
    private volatile boolean closed;

    ParleyBrowser(ParleySession session, Queue queue, Source source, String name) {
        this.session = session;
        this.queue = queue;
        this.source = source;
        this.name = name;
    }

    @Override
    public Queue getQueue() throws JMSException {
        Failures.classicRun(this::checkOpen);
        return queue;
    }

    @Override
    public @Nullable String getMessageSelector() throws JMSException {
        Failures.classicRun(this::checkOpen);
        return source.selector();
    }

    @Override
    public Enumeration<Message> getEnumeration() throws JMSException {
        Failures.classicRun(this::checkOpen);
        Iterator<ParleyMessage> messages = list(
                session,
                name,
                PAGE,
                true,
                source.selector(),
                row -> (source.group() == null || source.group().equals(row.group()))
                        && (source.handle() == null || source.handle().equals(row.subqueue())));
        return new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return !closed && !session.isClosed() && Failures.simplified(messages::hasNext);
            }

            @Override
            public Message nextElement() {
                return Failures.simplified(messages::next);
            }
        };
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Reads pages and bodies only as they are needed. */
    static Iterator<ParleyMessage> list(
            ParleySession session,
            String queue,
            int page,
            boolean receivable,
            @Nullable String selector,
            Predicate<Delivery> wanted) {
        Client client = session.client;
        return new Iterator<>() {
            private Iterator<Delivery> rows = Collections.emptyIterator();
            private @Nullable ParleyMessage next;
            private long afterOrder;
            private boolean ended;

            @Override
            public boolean hasNext() {
                while (next == null && !ended) {
                    if (rows.hasNext()) {
                        Delivery row = rows.next();
                        afterOrder = row.queuingOrder();
                        next = wanted.test(row) ? readUnlessGone(session, row) : null;
                    } else {
                        rows = client.port()
                                .call(new Request.Browse(
                                        client.database(), queue, page, afterOrder, receivable, selector))
                                .iterator();
                        ended = !rows.hasNext();
                    }
                }
                return next != null;
            }

            @Override
            public ParleyMessage next() {
                ParleyMessage message = hasNext() ? next : null;
                if (message == null) {
                    throw new NoSuchElementException("The queue has no more messages.");
                }
                next = null;
                return message;
            }
        };
    }

    /** Browsing takes no lock, so a row may be consumed before its body is read. */
    private static @Nullable ParleyMessage readUnlessGone(ParleySession session, Delivery row) {
        try {
            return Messages.read(session.client, row, session);
        } catch (BrokerException e) {
            if (e.number() != Errors.MESSAGE_GONE) {
                throw e;
            }
            return null;
        }
    }

    private void checkOpen() {
        if (closed || session.isClosed()) {
            throw Failures.illegalState("The browser is closed.");
        }
    }
}
