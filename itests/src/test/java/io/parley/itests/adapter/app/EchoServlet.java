package io.parley.itests.adapter.app;

import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;

/** Asks {@link Echo}, and prints its answer. */
@WebServlet("/echo")
public class EchoServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    @JMSConnectionFactory("shop/ConnectionFactory")
    private JMSContext context;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Dialog dialog = Dialogs.of(context).begin("Counter").to("Sink").open();
        dialog.send("DEFAULT", "hello");
        response.getWriter()
                .print(dialog.receive(Duration.ofSeconds(30))
                        .map(DialogMessage::text)
                        .orElse("no answer"));
    }
}
