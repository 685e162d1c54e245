package io.parley.itests.adapter.app;

import jakarta.annotation.Resource;
import jakarta.ejb.AsyncResult;
import jakarta.ejb.Asynchronous;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Singleton;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Writes a row and sends a message, from threads that no request owns. */
@Singleton
public class Dispatch {
    @Inject
    private Ledger ledger;

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Resource
    private SessionContext container;

    @Resource
    private ManagedExecutorService executor;

    public void now(String body, boolean commit) {
        ledger.insert("dispatch", body);
        context.createProducer().send(context.createQueue("Dispatched"), body);
        if (!commit) {
            container.setRollbackOnly();
        }
    }

    @Asynchronous
    public Future<String> later(String body, boolean commit) {
        now(body, commit);
        return new AsyncResult<>(body);
    }

    public ExecutorService executor() {
        return executor;
    }
}
