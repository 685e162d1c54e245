package io.parley.rar;

import jakarta.jms.JMSException;
import jakarta.jms.Topic;

/** A topic in JNDI. */
public class ParleyTopicObject extends DestinationObject implements Topic {
    private static final long serialVersionUID = 1;

    @Override
    public String getTopicName() throws JMSException {
        return requireName();
    }
}
