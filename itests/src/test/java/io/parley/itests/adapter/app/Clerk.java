package io.parley.itests.adapter.app;

import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** Names no destination: a queue names it as its procedure. Each delivery waits for a permit. */
@MessageDriven
public class Clerk implements MessageListener {
    static final Semaphore PERMITS = new Semaphore(0);
    static final Set<Thread> WORKING = ConcurrentHashMap.newKeySet();

    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        WORKING.add(Thread.currentThread());
        PERMITS.acquireUninterruptibly();
        WORKING.remove(Thread.currentThread());
        ledger.insert("clerk", Bodies.of(message));
    }
}
