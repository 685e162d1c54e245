package io.parley.jms.activation;

import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/**
 * Runs a handler that is no {@link MessageListener} inside one. Tracing agents continue a message's trace only in
 * {@code onMessage}.
 */
public final class ListenerCall implements MessageListener {
    private final Runnable handler;

    private ListenerCall(Runnable handler) {
        this.handler = handler;
    }

    public static void run(Message message, Runnable handler) {
        new ListenerCall(handler).onMessage(message);
    }

    @Override
    public void onMessage(Message message) {
        handler.run();
    }
}
