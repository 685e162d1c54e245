package io.parley.itests.adapter.app;

import jakarta.ejb.EJBException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** The text of a message, for beans that cannot throw checked exceptions. */
public final class Bodies {
    private Bodies() {}

    static String of(Message message) {
        try {
            return message.getBody(String.class);
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }

    static String property(Message message, String name) {
        try {
            return message.getStringProperty(name);
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }

    static boolean isFirstDelivery(Message message) {
        return property(message, "JMSXDeliveryCount").equals("1");
    }
}
