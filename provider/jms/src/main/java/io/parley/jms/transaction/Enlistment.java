package io.parley.jms.transaction;

/** What a connection gets from the application server or framework whose transactions its work joins. */
public interface Enlistment {
    /** The transaction that work must join now, if any. Fails if the thread's transaction can take no more. */
    long transaction();

    /** The application has closed the connection. */
    default void closed() {}

    /** Whether Jakarta EE's rules apply: one session to a connection, with no listener and no transaction of its own. */
    default boolean isManaged() {
        return true;
    }
}
