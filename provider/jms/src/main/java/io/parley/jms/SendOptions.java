package io.parley.jms;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** A producer's settings, checked. */
record SendOptions(int deliveryMode, int priority, boolean withoutId, boolean withoutTimestamp) {
    static final SendOptions DEFAULTS =
            new SendOptions(Message.DEFAULT_DELIVERY_MODE, Message.DEFAULT_PRIORITY, false, false);

    SendOptions withDeliveryMode(int mode) throws JMSException {
        if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
            throw new JMSException("The delivery mode must be PERSISTENT or NON_PERSISTENT, not " + mode + ".");
        }
        return new SendOptions(mode, priority, withoutId, withoutTimestamp);
    }

    SendOptions withPriority(int level) throws JMSException {
        if (level < 0 || level > 9) {
            throw new JMSException("The priority must be 0 to 9, not " + level + ".");
        }
        return new SendOptions(deliveryMode, level, withoutId, withoutTimestamp);
    }

    SendOptions withoutId(boolean without) {
        return new SendOptions(deliveryMode, priority, without, withoutTimestamp);
    }

    SendOptions withoutTimestamp(boolean without) {
        return new SendOptions(deliveryMode, priority, withoutId, without);
    }

    static void checkTimeToLive(long millis) throws JMSException {
        if (millis != 0) {
            throw Failures.unsupported("a time to live. On a service, give the dialog a lifetime");
        }
    }

    static void checkDeliveryDelay(long millis) throws JMSException {
        if (millis != 0) {
            throw Failures.unsupported("a delivery delay. On a dialog, start a timer");
        }
    }
}
