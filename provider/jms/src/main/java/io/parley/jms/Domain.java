package io.parley.jms;

import jakarta.jms.JMSException;

/** Whether a connection or session was made through the queue or topic interfaces, which forbid each other's methods. */
public enum Domain {
    ANY,
    QUEUES,
    TOPICS;

    public void require(Domain wanted) throws JMSException {
        if (this != ANY && this != wanted) {
            throw Failures.checked(Failures.illegalState("A " + (this == QUEUES ? "queue" : "topic")
                    + " connection or session cannot work with " + (this == QUEUES ? "topics" : "queues")
                    + ". Use createConnection() and createSession()."));
        }
    }
}
