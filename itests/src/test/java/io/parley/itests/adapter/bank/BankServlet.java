package io.parley.itests.adapter.bank;

import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.Enumeration;
import java.util.List;
import java.util.StringJoiner;
import javax.naming.InitialContext;

/** The bank's counter. A failure's answer has all of its causes. */
@WebServlet("/*")
public class BankServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    private transient Accounts accounts;

    @Inject
    private transient Keeper keeper;

    @Resource
    private transient ConnectionFactory factory;

    @Resource
    private transient UserTransaction transaction;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            String key = request.getParameter("key");
            response.getWriter()
                    .print(
                            switch (request.getPathInfo()) {
                                case "/sql" -> String.join("\n", accounts.run(request.getParameter("text")));
                                case "/receipts" -> receipts();
                                default ->
                                    transact(
                                            key,
                                            List.of(request.getParameter("steps")
                                                    .split(",")));
                            });
        } catch (Exception e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private String transact(String key, List<String> steps) throws Exception {
        transaction.begin();
        try {
            for (String step : steps) {
                switch (step) {
                    case "row" -> accounts.addOne("out:" + key + ";");
                    case "read" -> accounts.run("SELECT COUNT(*) FROM account");
                    case "secondRow" -> Accounts.addOne(InitialContext.doLookup("java:app/second"), "out:" + key + ";");
                    case "looseRow" -> Accounts.addOne(InitialContext.doLookup("java:app/loose"), "loose:" + key + ";");
                    case "xaRow" -> Accounts.addOne(InitialContext.doLookup("java:app/xa"), "xa:" + key + ";");

                    case "swallow" -> swallow();
                    case "send" -> send(key);
                    case "kept" -> keeper.send(key);
                    case "keptApart" -> keeper.sendApart(key);
                    case "doom" -> transaction.setRollbackOnly();
                    default -> throw new IllegalArgumentException(step);
                }
            }
        } catch (Exception e) {
            transaction.rollback();
            throw e;
        }
        transaction.commit();
        return "";
    }

    private void swallow() {
        try {
            accounts.run("SELECT 1 / 0");
        } catch (IllegalStateException ignored) {
            // As a careless application would.
        }
    }

    private void send(String key) {
        try (JMSContext context = factory.createContext()) {
            context.createProducer().setProperty("JMSXGroupID", key).send(context.createQueue("Deposits"), "1");
        }
    }

    private String receipts() throws JMSException {
        try (JMSContext context = factory.createContext()) {
            Queue queue = context.createQueue("Receipts");
            StringJoiner lines = new StringJoiner("\n");
            for (Enumeration<?> all = context.createBrowser(queue).getEnumeration(); all.hasMoreElements(); ) {
                Message message = (Message) all.nextElement();
                lines.add(message.getStringProperty("JMSXGroupID") + "=" + message.getBody(String.class));
            }
            return lines.toString();
        }
    }
}
