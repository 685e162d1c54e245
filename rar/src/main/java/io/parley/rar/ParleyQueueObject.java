package io.parley.rar;

import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A destination that an administrator or an application binds in JNDI. */
public class ParleyQueueObject implements Queue, Serializable {
    private static final long serialVersionUID = 1;

    private @Nullable String name;

    public @Nullable String getName() {
        return name;
    }

    /** A queue name, or {@code service:NAME} with its options. */
    public void setName(@Nullable String name) {
        this.name = name;
    }

    @Override
    public String getQueueName() throws JMSException {
        if (name == null) {
            throw new InvalidDestinationException(
                    "The destination's admin object has no name. Set its property 'name'.");
        }
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ParleyQueueObject queue && Objects.equals(name, queue.name);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(name);
    }

    @Override
    public String toString() {
        return String.valueOf(name);
    }
}
