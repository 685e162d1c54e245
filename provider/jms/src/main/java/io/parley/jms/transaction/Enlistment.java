package io.parley.jms.transaction;

/** What a connection inside an application server gets from its managed connection. */
public interface Enlistment {
    /** The transaction that work must join now, if any. Fails if the thread's JTA transaction can take no more. */
    long transaction();

    /** The application has closed the connection. */
    void closed();
}
