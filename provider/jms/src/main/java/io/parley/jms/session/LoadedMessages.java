package io.parley.jms.session;

import io.parley.jms.message.ParleyMessage;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import jakarta.jms.MessageListener;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The messages that a connection consumer has given a session, until {@code Session.run} delivers them. Thread-safe. */
final class LoadedMessages {
    private final ParleySession session;
    private final ConcurrentLinkedQueue<Item> items = new ConcurrentLinkedQueue<>();

    /** A message, and the transaction that holds it meanwhile. */
    record Item(ParleyMessage message, long hold) {}

    LoadedMessages(ParleySession session) {
        this.session = session;
    }

    void add(Item item) {
        items.add(item);
        if (session.isClosed()) {
            giveBack();
        }
    }

    void deliver(MessageListener listener) {
        Port port = session.client.port();
        for (Item item = items.poll(); item != null; item = items.poll()) {
            long transaction;
            try {
                transaction = session.work.receiving();
                port.call(new Request.Adopt(item.hold, transaction));
            } finally {
                port.call(new Request.Rollback(item.hold, Request.Blame.UNSEEN));
            }
            session.work.received();
            item.message.session = session;
            Dispatcher.call(listener, item.message, session.work, transaction, null);
            if (session.work.acknowledgesItself()) {
                session.work.commit();
            }
        }
    }

    void giveBack() {
        for (Item item = items.poll(); item != null; item = items.poll()) {
            session.client.port().tell(new Request.Rollback(item.hold, Request.Blame.UNSEEN));
        }
    }
}
