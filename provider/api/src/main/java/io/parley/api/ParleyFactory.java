package io.parley.api;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;

/** A connection factory for plain and XA connections. Thread-safe. */
public interface ParleyFactory extends ConnectionFactory, XAConnectionFactory, AutoCloseable {
    /** Lets an embedded broker stop once its connections are closed too. A remote one needs no closing. */
    @Override
    void close();
}
