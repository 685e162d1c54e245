package io.parley.itests.adapter.traced;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.util.List;

/** Serves on one broker, and asks each of the given services from another. It knows nothing of tracing. */
public final class TracedProgram {
    private TracedProgram() {}

    public static void main(String[] arguments) {
        ParleyFactory far = Parley.connectionFactory(arguments[1]);
        Parley.activate(
                far,
                "Answer",
                (context, request) -> Dialogs.of(context).dialogOf(request).send("DEFAULT", "answer"));
        JMSContext server = far.createContext();
        server.createConsumer(server.createQueue("service:Listener")).setMessageListener(request -> {
            try {
                server.createProducer().send(request.getJMSReplyTo(), "answer");
            } catch (JMSException e) {
                throw new IllegalStateException(e);
            }
        });
        JMSContext client = Parley.connectionFactory(arguments[0]).createContext();
        for (String service : List.of(arguments).subList(2, arguments.length)) {
            client.createProducer().send(client.createQueue("service:" + service + "?from=Client"), "request");
        }
        JMSConsumer answers = client.createConsumer(client.createQueue("service:Client"));
        while (true) {
            System.out.println(answers.receiveBody(String.class));
        }
    }
}
