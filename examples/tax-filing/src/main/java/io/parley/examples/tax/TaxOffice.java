package io.parley.examples.tax;

import io.parley.api.Dialog;
import io.parley.api.DialogInfo;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import jakarta.jms.JMSContext;
import java.io.StringReader;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

/** Takes one step of a filing for each message, in one transaction. */
final class TaxOffice {
    private static final int WRONG_INCOME = 1;
    private static final int NO_WAGES = 2;

    private final JMSContext context;
    private final Dialogs dialogs;
    private final Duration patience;

    /** A filing that waits for the registry. It is kept as the state of its group. */
    private record Progress(UUID filing, UUID query, long income) {
        static Progress parse(String text) {
            String[] parts = text.split(" ", -1);
            return new Progress(UUID.fromString(parts[0]), UUID.fromString(parts[1]), Long.parseLong(parts[2]));
        }

        String text() {
            return filing + " " + query + " " + income;
        }
    }

    TaxOffice(JMSContext context, Duration patience) {
        this.context = context;
        this.dialogs = Dialogs.of(context);
        this.patience = patience;
    }

    void open() {
        context.createConsumer(context.createQueue("service://tax/Office?systemMessages=on"))
                .setMessageListener(message -> {
                    try {
                        handle(dialogs.read(message));
                        context.commit();
                    } catch (RuntimeException e) {
                        context.rollback();
                        throw e;
                    }
                });
    }

    private void handle(DialogMessage message) {
        Optional<Progress> waiting = message.group().state().map(Progress::parse);
        if (waiting.isEmpty()) {
            askRegistry(message);
            return;
        }
        Progress progress = waiting.get();
        Dialog filing = dialogs.dialog(progress.filing);
        if (filing.info().state() != DialogInfo.State.CONVERSING) {
            // The payer has given up.
            filing.end();
        } else if (message.type().equals("//tax/Wages")) {
            assess(filing, progress.income, Long.parseLong(message.text()));
        } else if (message.type().equals("//tax/Return")) {
            filing.endWithError(WRONG_INCOME, "A filing takes one return.");
        } else {
            // The timer fired, or the registry ended the query without an answer.
            filing.endWithError(NO_WAGES, "The wage registry did not answer in time. File again later.");
        }
        dialogs.dialog(progress.query).end();
    }

    private void askRegistry(DialogMessage message) {
        Dialog filing = message.dialog();
        if (!message.type().equals("//tax/Return")) {
            filing.end();
            return;
        }
        Dialog query = dialogs.begin("//tax/Office")
                .to("//tax/Registry")
                .contract("//tax/WageCheck")
                .relatedTo(filing)
                .open();
        query.send("//tax/WageQuery", attribute(message.text(), "payer"));
        query.startTimer(patience);
        long income = Long.parseLong(attribute(message.text(), "income"));
        filing.group().setState(new Progress(filing.handle(), query.handle(), income).text());
    }

    private static void assess(Dialog filing, long income, long wages) {
        if (income < wages) {
            filing.endWithError(
                    WRONG_INCOME, "The return declares " + income + ", and the registry has " + wages + ".");
        } else {
            filing.send("//tax/Assessment", "tax due " + income / 5);
            filing.end();
        }
    }

    /** The broker has checked the return against its schema. */
    private static String attribute(String xml, String name) {
        try {
            return XPathFactory.newDefaultInstance()
                    .newXPath()
                    .evaluate("/return/@" + name, new InputSource(new StringReader(xml)))
                    .strip();
        } catch (XPathExpressionException e) {
            throw new IllegalArgumentException("The return cannot be read.", e);
        }
    }
}
