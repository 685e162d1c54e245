package io.parley.itests.adapter.app;

import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** POST sends a letter to the Mailbox service, and GET takes the next one. Neither uses a transaction. */
@WebServlet("/letters")
public class MailboxServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        context.createProducer()
                .setJMSType("Letter")
                .setProperty("JMSXGroupID", "pen-friend")
                .send(
                        context.createQueue("service:Mailbox?contract=Post"),
                        request.getReader().readLine());
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (JMSConsumer consumer = context.createConsumer(context.createQueue("Letters"))) {
            response.getWriter().print(consumer.receiveBody(String.class, 30_000));
        }
    }
}
