package io.parley.api;

/** A registered {@link Procedure}. Its threads do not keep the JVM alive. */
public interface Activation extends AutoCloseable {
    /** Starts no more readers, and waits up to a minute for those that are running. */
    @Override
    void close();
}
