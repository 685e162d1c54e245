package io.parley.spring.transaction;

import io.parley.jms.session.ParleySession;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Port;

/** The transaction in which a listener's session has received a message, and whether that has committed. */
final class HeldMessage {
    final SessionWork work;
    final Port port;
    final long transaction;

    boolean adopted;
    boolean committed;

    HeldMessage(ParleySession session) {
        work = session.work;
        port = session.port();
        transaction = work.transaction();
    }
}
