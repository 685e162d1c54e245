package io.parley.rar;

import jakarta.jms.JMSException;

/** A queue or service in JNDI. */
public class ParleyQueueObject extends DestinationObject implements jakarta.jms.Queue {
    private static final long serialVersionUID = 1;

    @Override
    public String getQueueName() throws JMSException {
        return requireName();
    }
}
