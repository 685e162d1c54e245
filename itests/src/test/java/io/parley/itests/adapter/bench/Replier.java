package io.parley.itests.adapter.bench;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;

/** Receives and replies in one JTA transaction, whichever provider is the server's default. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "requests"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "16")
        })
public class Replier implements MessageListener {
    static volatile CountDownLatch gate = new CountDownLatch(0);
    static volatile CountDownLatch left = new CountDownLatch(0);

    static volatile boolean rows;

    @Inject
    private JMSContext context;

    @Resource
    private DataSource database;

    @Override
    public void onMessage(Message request) {
        try {
            gate.await();
            if (rows) {
                update(Integer.parseInt(request.getStringProperty("JMSXGroupID")));
            }
            context.createProducer()
                    .setProperty("JMSXGroupID", request.getStringProperty("JMSXGroupID"))
                    .setProperty("number", request.getIntProperty("number"))
                    .send(context.createQueue("replies"), request.getBody(byte[].class));
            left.countDown();
        } catch (JMSException | InterruptedException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void update(int key) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE account SET total = total + 1 WHERE id = ?")) {
            update.setInt(1, key);
            if (update.executeUpdate() != 1) {
                throw new SQLException("Key " + key + " has no row.");
            }
        }
    }
}
