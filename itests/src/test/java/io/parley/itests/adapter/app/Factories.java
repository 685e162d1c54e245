package io.parley.itests.adapter.app;

import jakarta.ejb.Singleton;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;

/** A pool for each kind of transaction support, and one with a login of its own. */
@JMSConnectionFactoryDefinition(
        name = Factories.XA,
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.TopicConnectionFactory",
        clientId = "pool")
@JMSConnectionFactoryDefinition(name = Factories.NONE, resourceAdapter = "parley", transactional = false)
@JMSConnectionFactoryDefinition(
        name = Factories.WRONG_LOGIN,
        resourceAdapter = "parley",
        user = "visitor",
        password = "wrong",
        minPoolSize = 0)
@ConnectionFactoryDefinition(
        name = Factories.LOCAL,
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.QueueConnectionFactory",
        transactionSupport = TransactionSupportLevel.LocalTransaction)
@Singleton
public class Factories {
    static final String XA = "java:app/jms/Xa";
    static final String LOCAL = "java:app/jms/Local";
    static final String NONE = "java:app/jms/None";
    static final String WRONG_LOGIN = "java:app/jms/WrongLogin";
}
