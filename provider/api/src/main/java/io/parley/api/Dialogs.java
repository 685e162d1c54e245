package io.parley.api;

import io.parley.api.spi.DialogsSource;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * Service Broker's conversation statements, for one JMS session. All work joins that session's transaction, local or
 * XA; without one, each call commits by itself. Like its session, it belongs to one thread at a time, and in a
 * container to one transaction. Every method may throw {@link ParleyException}.
 *
 * <pre>{@code
 * Dialog filing = Dialogs.of(context).begin("//tax/Payer").to("//tax/Office").contract("//tax/Filing").open();
 * filing.send("//tax/Return", xml);
 * }</pre>
 */
public interface Dialogs {
    /** The dialogs of a context, which may be an injected or pooled one. */
    static Dialogs of(JMSContext context) {
        return behind(context.createMessage());
    }

    /** The dialogs of a session, which may be a managed or pooled one. */
    static Dialogs of(Session session) throws JMSException {
        return behind(session.createMessage());
    }

    private static Dialogs behind(Message message) {
        if (message instanceof DialogsSource source) {
            return source.dialogs();
        }
        throw new IllegalArgumentException("The session makes messages of " + message.getClass()
                + ". Use a Parley connection factory, and do not bundle parley-api in an application on a server.");
    }

    /** Starts to describe a dialog from one of this database's services. */
    DialogBuilder begin(String fromService);

    /** The dialog with this handle. The first call that uses it finds out whether it exists. */
    Dialog dialog(UUID handle);

    /** The dialog on which a received message came. */
    default Dialog dialogOf(Message message) {
        return read(message).dialog();
    }

    /** The conversation group with this id. The first call that uses it finds out whether it exists. */
    ConversationGroup group(UUID id);

    /** What Parley knows about a message that a JMS consumer or message-driven bean received. */
    DialogMessage read(Message message);

    /** Starts to describe a RECEIVE or GET CONVERSATION GROUP on a queue. */
    ReceiveBuilder from(String queue);

    /** Sends one message on several dialogs: on all of them, or on none. */
    void send(Collection<Dialog> dialogs, String messageType, Message message);

    /**
     * Commits a locally transacted session and a database connection as one, in place of both their commits. If it
     * throws, both have been rolled back; only after error {@code OUTCOME_UNKNOWN} may both have committed instead.
     *
     * @param source the external data source by which the broker reaches the connection's database
     * @param connection with auto-commit off; it stays open
     */
    void commitWith(String source, java.sql.Connection connection);

    /** Marks a point in a locally transacted session's work. A repeated name means the latest. */
    void savepoint(String name);

    /** Undoes the work since a savepoint, and keeps the group locks. */
    void rollbackTo(String savepoint);

    /**
     * Runs a script: definitions, conversation statements, queries and the T-SQL around them. The first error that
     * nothing catches ends it, and is thrown. An interrupt cancels it.
     */
    Results execute(String script);

    /** The oldest rows of a queue, retained and early ones too, without locking or consuming them. */
    List<DialogMessage> browse(String queue, int max);

    /** This database's committed endpoints. */
    List<DialogInfo> endpoints(int max);

    /** The endpoints whose messages wait in the transmission queue; each one's status says why. */
    List<DialogInfo> transmitting(int max);

    /** The groups that are parked or backing off. */
    List<FailingGroup> failingGroups(int max);
}
