package io.parley.rar;

import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A destination that an administrator or an application binds in JNDI. */
public abstract class DestinationObject implements Serializable {
    private static final long serialVersionUID = 1;

    private @Nullable String name;

    DestinationObject() {}

    public @Nullable String getName() {
        return name;
    }

    /** A queue's or topic's name, or {@code service:NAME} with its options. */
    public void setName(@Nullable String name) {
        this.name = name;
    }

    @Override
    @SuppressWarnings("EqualsGetClass") // a queue and a topic may have one name
    public boolean equals(@Nullable Object other) {
        return other != null
                && other.getClass() == getClass()
                && Objects.equals(name, ((DestinationObject) other).name);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(name);
    }

    @Override
    public String toString() {
        return String.valueOf(name);
    }

    String requireName() throws JMSException {
        if (name == null || name.isBlank()) {
            throw new InvalidDestinationException(
                    "The destination's admin object has no name. Set its property 'name': WildFly does not pass on destinationName.");
        }
        return name;
    }
}
