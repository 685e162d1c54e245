package io.parley.itests.adapter.app;

import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.io.IOException;

/** What tests outside the server have it do, and ask of it. */
@WebServlet("/*")
public class ProbeServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Ledger ledger;

    @Resource
    private UserTransaction transaction;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String key = request.getParameter("key");
        String body = request.getParameter("body");
        switch (request.getPathInfo()) {
            case "/reset" -> ledger.reset();
            case "/arm" -> GatedReceiver.armed = true;
            case "/send" -> send(request.getParameter("to"), key, body);
            case "/transact" -> transact(key, body);
            case "/rows" -> response.getWriter().print(ledger.rows(key));
            case "/totals" -> response.getWriter().print(ledger.totals());
            case "/stalled" ->
                response.getWriter()
                        .print(System.getProperties().stringPropertyNames().stream()
                                .filter(name -> name.startsWith("stalled."))
                                .count());
            default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
    }

    /** The key says which resource is enlisted first. */
    private void transact(String key, String body) throws IOException {
        try {
            transaction.begin();
            if (key.startsWith("rowFirst")) {
                ledger.insert("row-" + key, body);
            }
            send("Sink", key, body);
            if (!key.startsWith("rowFirst")) {
                ledger.insert("row-" + key, body);
            }
            GatedReceiver.gate(key);
            transaction.commit();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    private void send(String service, String key, String body) {
        context.createProducer().setProperty("JMSXGroupID", key).send(context.createQueue("service:" + service), body);
    }
}
