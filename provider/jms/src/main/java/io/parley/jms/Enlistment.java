package io.parley.jms;

/** What a connection inside an application server gets from its managed connection. */
public interface Enlistment {
    /** The transaction that the server has put this connection in just now, if any. */
    long transaction();

    /** Whether the thread has a JTA transaction that can no longer commit, so that no work may slip out of it. */
    boolean isTransactionOver();

    /** The application has closed the connection. */
    void closed();
}
