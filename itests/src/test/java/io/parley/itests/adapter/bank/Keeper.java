package io.parley.itests.adapter.bank;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;

/** Opens a connection outside any transaction, and keeps it. */
@Singleton
public class Keeper {
    @Resource
    private ConnectionFactory factory;

    private Session session;

    @PostConstruct
    @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
    void open() {
        try {
            Connection connection = factory.createConnection();
            session = connection.createSession();
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }

    @TransactionAttribute(TransactionAttributeType.SUPPORTS)
    public void send(String key) throws JMSException {
        Message message = session.createTextMessage("kept");
        message.setStringProperty("JMSXGroupID", key);
        session.createProducer(session.createQueue("Receipts")).send(message);
    }

    @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
    public void sendApart(String key) throws JMSException {
        send(key);
    }
}
