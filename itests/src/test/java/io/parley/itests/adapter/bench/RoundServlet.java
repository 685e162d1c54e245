package io.parley.itests.adapter.bench;

import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.util.concurrent.CountDownLatch;

/** Queues requests, times the {@link Replier} on them, checks the replies, and prints the rate. */
@WebServlet("/round")
public class RoundServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final int KEYS = 1024;
    private static final int ROUNDS = 6;

    @Inject
    private JMSContext context;

    @Resource
    private UserTransaction transaction;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
        try {
            Replier.rows = request.getParameter("rows") != null;
            Replier.gate = new CountDownLatch(1);
            Replier.left = new CountDownLatch(ROUNDS * KEYS);
            for (int number = 0; number < ROUNDS; number++) {
                transaction.begin();
                for (int key = 0; key < KEYS; key++) {
                    context.createProducer()
                            .setProperty("JMSXGroupID", "" + key)
                            .setProperty("number", number)
                            .send(context.createQueue("requests"), new byte[1024]);
                }
                transaction.commit();
            }
            long startNanos = System.nanoTime();
            Replier.gate.countDown();
            Replier.left.await();
            double rate = ROUNDS * KEYS * 1e9 / (System.nanoTime() - startNanos);
            checkReplies();
            response.getWriter().print(rate);
        } catch (Exception e) {
            throw new ServletException(e);
        }
    }

    private void checkReplies() throws Exception {
        int[] expected = new int[KEYS];
        transaction.begin();
        try (JMSConsumer replies = context.createConsumer(context.createQueue("replies"))) {
            for (int i = 0; i < ROUNDS * KEYS; i++) {
                Message reply = replies.receive(30_000);
                if (reply == null
                        || expected[Integer.parseInt(reply.getStringProperty("JMSXGroupID"))]++
                                != reply.getIntProperty("number")) {
                    throw new IllegalStateException("A reply was lost, doubled or reordered.");
                }
            }
        }
        transaction.commit();
    }
}
