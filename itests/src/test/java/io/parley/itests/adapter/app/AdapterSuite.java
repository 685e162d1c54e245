package io.parley.itests.adapter.app;

import io.parley.itests.adapter.Deployments;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs inside a server, where Parley and a database share its transactions. */
@ExtendWith(ArquillianExtension.class)
public abstract class AdapterSuite implements TransactionCases, ActivationCases, ConnectionCases, SenderCases {
    @Deployment
    public static WebArchive application() {
        return Deployments.suite();
    }

    @BeforeEach
    public void forgetEarlierTests() {
        Fixture.get().ledger().reset();
        Warehouse.DELIVERIES.clear();
    }
}
