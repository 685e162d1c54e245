package io.parley.examples.tax;

import static java.util.Objects.requireNonNull;

import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.time.Duration;
import java.util.Map;

/** Files four returns with a broker in this process. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        try (EmbeddedBroker broker = EmbeddedBroker.inMemory()) {
            broker.deploy(requireNonNull(Main.class.getResource("/tax.sql")));
            ConnectionFactory factory = broker.connectionFactory();
            try (JMSContext office = factory.createContext(JMSContext.SESSION_TRANSACTED);
                    JMSContext registry = factory.createContext(JMSContext.SESSION_TRANSACTED);
                    JMSContext payer = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
                new TaxOffice(office, Duration.ofSeconds(2)).open();
                new Registry(registry, Map.of("T-100", 42_000, "T-200", 55_000)).open();

                System.out.println("T-100: " + file(payer, "<return payer='T-100' income='42000'/>"));
                System.out.println("T-200: " + file(payer, "<return payer='T-200' income='30000'/>"));
                System.out.println("T-300: " + file(payer, "<return payer='T-300' income='18000'/>"));
                System.out.println("T-400: " + file(payer, "<return payer='T-400' income='plenty'/>"));
            }
        }
    }

    static String file(JMSContext payer, String xml) {
        Dialog filing = Dialogs.of(payer)
                .begin("//tax/Payer")
                .to("//tax/Office")
                .contract("//tax/Filing")
                .lifetime(Duration.ofMinutes(5))
                .open();
        filing.send("//tax/Return", xml);
        payer.commit();

        // The lifetime makes sure that something comes: at worst, an Error.
        DialogMessage answer = filing.receive(Duration.ofMinutes(6)).orElseThrow();
        filing.end();
        payer.commit();
        return answer.failure()
                .map(failure -> "error " + failure.code() + ": " + failure.description())
                .orElse(answer.text());
    }
}
