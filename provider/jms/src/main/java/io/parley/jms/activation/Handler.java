package io.parley.jms.activation;

import io.parley.jms.client.Client;
import io.parley.jms.message.Messages;
import io.parley.protocol.Delivery;
import jakarta.jms.Message;
import java.util.List;

/** The application's side of a monitor. */
public interface Handler {
    /** Finds the queue. Called at the start, and again after a failure. */
    Feed bind();

    /** Loads a message. If that fails, so has the delivery. */
    default Message read(Client client, Delivery delivery) {
        return Messages.read(client, delivery);
    }

    /**
     * Delivers messages of one group. They were received by the <i>hold</i>, a broker transaction that keeps the group
     * locked. Those that the handler neither commits nor hands to another transaction go back as unseen.
     */
    void deliver(Client client, List<Message> messages, long hold) throws Exception;
}
