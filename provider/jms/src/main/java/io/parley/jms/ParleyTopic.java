package io.parley.jms;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.Topic;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A topic. Immutable. */
public class ParleyTopic implements Topic, Serializable {
    private static final long serialVersionUID = 1;

    private final String name;

    /** Set before a received message gives it out as its JMSReplyTo. */
    public transient boolean takesReplies;

    public ParleyTopic(String name) {
        this.name = name;
    }

    public static ParleyTopic named(@Nullable String name) {
        if (name == null || name.isBlank()) {
            throw new BrokerException(Errors.BAD_DESTINATION, "A topic needs a name.");
        }
        return new ParleyTopic(name);
    }

    /** Any provider's topic counts by its name. */
    public static ParleyTopic of(@Nullable Topic topic) throws JMSException {
        return topic instanceof ParleyTopic own ? own : named(topic == null ? null : topic.getTopicName());
    }

    @Override
    public final String getTopicName() {
        return name;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof ParleyTopic topic && topic.name.equals(name);
    }

    @Override
    public final int hashCode() {
        return name.hashCode();
    }

    @Override
    public final String toString() {
        return name;
    }
}
