package io.parley.jms.session;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** A producer's settings, checked. */
record SendOptions(
        int deliveryMode,
        int priority,
        long liveMillis,
        long delayMillis,
        boolean withoutId,
        boolean withoutTimestamp) {
    static final SendOptions DEFAULTS =
            new SendOptions(Message.DEFAULT_DELIVERY_MODE, Message.DEFAULT_PRIORITY, 0, 0, false, false);

    SendOptions withDeliveryMode(int mode) throws JMSException {
        if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
            throw new JMSException("The delivery mode must be PERSISTENT or NON_PERSISTENT, not " + mode + ".");
        }
        return new SendOptions(mode, priority, liveMillis, delayMillis, withoutId, withoutTimestamp);
    }

    SendOptions withPriority(int level) throws JMSException {
        if (level < 0 || level > 9) {
            throw new JMSException("The priority must be 0 to 9, not " + level + ".");
        }
        return new SendOptions(deliveryMode, level, liveMillis, delayMillis, withoutId, withoutTimestamp);
    }

    /** Frameworks pass a negative time for "not set". */
    SendOptions withTimeToLive(long millis) {
        return new SendOptions(deliveryMode, priority, Math.max(0, millis), delayMillis, withoutId, withoutTimestamp);
    }

    SendOptions withDelay(long millis) {
        return new SendOptions(deliveryMode, priority, liveMillis, Math.max(0, millis), withoutId, withoutTimestamp);
    }

    SendOptions withoutId(boolean without) {
        return new SendOptions(deliveryMode, priority, liveMillis, delayMillis, without, withoutTimestamp);
    }

    SendOptions withoutTimestamp(boolean without) {
        return new SendOptions(deliveryMode, priority, liveMillis, delayMillis, withoutId, without);
    }
}
