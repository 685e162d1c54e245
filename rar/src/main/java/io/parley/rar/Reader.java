package io.parley.rar;

import io.parley.engine.port.Delivery;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import io.parley.jms.Lender;
import io.parley.jms.Messages;
import io.parley.jms.ParleyXaResource;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.work.Work;
import java.lang.reflect.Method;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers one message at a time to a message-driven bean. It takes the group under a hold before the server's
 * transaction begins, and keeps it until that has ended everywhere, so the next reader never sees stale rows.
 */
final class Reader implements Work {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);

    private final Activation activation;
    private final Port port;
    private volatile boolean released;

    Reader(Activation activation) {
        this.activation = activation;
        this.port = activation.container.client.port();
    }

    @Override
    public void run() {
        boolean left = false;
        try {
            while (!left && !released) {
                boolean worked = false;
                try {
                    worked = deliverNext();
                } catch (ResourceException | NoSuchMethodException | RuntimeException | Error e) {
                    activation.pause(e);
                }
                left = (!worked || activation.isStopping()) && activation.leave(false);
            }
        } finally {
            if (!left) {
                activation.leave(true);
            }
        }
    }

    @Override
    public void release() {
        released = true;
    }

    private boolean deliverNext() throws ResourceException, NoSuchMethodException {
        long hold = port.call(new Request.Begin(Request.NO_TRANSACTION, true));
        try {
            Delivery delivery = activation.await(hold);
            if (delivery == null || activation.isStopping()) {
                return false;
            }
            activation.delivering();
            Lender.enter(hold);
            try {
                deliver(read(delivery, hold), hold);
            } finally {
                Lender.leave();
                activation.delivered();
            }
            return true;
        } finally {
            port.tell(new Request.Rollback(hold, Blame.UNSEEN));
        }
    }

    /** A message that cannot be read counts as failed, or it would be first in line for ever. */
    private Message read(Delivery delivery, long hold) {
        try {
            return Messages.read(activation.container.client, delivery);
        } catch (RuntimeException e) {
            port.call(new Request.Explain(hold, e.toString()));
            port.call(new Request.Rollback(hold, Blame.FAILED));
            throw e;
        }
    }

    private void deliver(Message message, long hold) throws ResourceException, NoSuchMethodException {
        Method onMessage = MessageListener.class.getMethod("onMessage", Message.class);
        boolean transacted = activation.factory.isDeliveryTransacted(onMessage);
        ParleyXaResource resource = new ParleyXaResource(port, () -> hold);
        MessageEndpoint endpoint = activation.factory.createEndpoint(transacted ? resource : null);
        boolean succeeded;
        try {
            endpoint.beforeDelivery(onMessage);
            try {
                if (transacted) {
                    port.call(new Request.Adopt(hold, resource.transaction()));
                }
                succeeded = call((MessageListener) endpoint, message, hold, transacted);
            } finally {
                afterDelivery(endpoint);
            }
        } finally {
            endpoint.release();
        }
        if (!transacted) {
            port.call(succeeded ? new Request.Commit(hold) : new Request.Rollback(hold, Blame.FAILED));
        }
    }

    private boolean call(MessageListener bean, Message message, long hold, boolean transacted) {
        try {
            bean.onMessage(message);
            return true;
        } catch (RuntimeException | Error e) {
            // The server has logged it, and wrapped it.
            Throwable cause = e;
            for (int depth = 0; depth < 8 && cause.getCause() != null; depth++) {
                cause = cause.getCause();
            }
            port.call(new Request.Explain(hold, cause.toString()));
            if (transacted) {
                activation.container.jta.setRollbackOnly();
            }
            return false;
        }
    }

    /** A transaction that fails to commit has returned its message, which is no reason to pause. */
    private void afterDelivery(MessageEndpoint endpoint) {
        try {
            endpoint.afterDelivery();
        } catch (ResourceException e) {
            LOG.warn(
                    "{} could not commit a delivery: {}",
                    activation,
                    String.valueOf(e.getCause() == null ? e : e.getCause()));
        }
    }
}
