package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Acting on messages in the console. */
class OperatingTest extends InBrowser {
    @Test
    void aDoubleClickTakesOneGroupAndAllCanBeReplayed() {
        a.broker.execute("CREATE QUEUE Payments" + PARKING);
        for (String key : List.of("a", "b", "c")) {
            a.broker.execute("SEND TO QUEUE Payments WITH KEY = '" + key
                    + "' ('bad'); BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK");
        }
        enter();
        follow("Queues");
        control(AriaRole.BUTTON, "Dead-letter").dblclick();
        page.locator("dialog .primary").dblclick();
        expect("[aria-label='Failing groups'] tbody tr").hasCount(2);
        assertThat(a.value("SELECT COUNT(*) FROM ParleyDeadLetters")).isEqualTo(1L);
        follow("b");
        expect("[aria-label=Messages] tbody tr").containsText(new String[] {"parked"});
        shoot("queue");
        press("Dead-letter all");
        expect("dialog").containsText("2 failing groups on Payments");
        answer("Dead-letter all");
        expect("dialog").containsText("the first messages of 2 groups.");
        answer("Close");
        follow("Queues");
        follow("ParleyDeadLetters");
        expect("[aria-label=Messages] tbody tr").hasCount(3);
        press("Replay");
        expect("dialog").containsText("Replay 3 messages");
        answer("Replay");
        expect("dialog").containsText("Replayed 3 messages.");
        assertThat(a.value("SELECT COUNT(*) FROM Payments")).isEqualTo(3L);
    }

    @Test
    void messagesAreSentFoundExportedMovedPurgedAndImported() {
        a.broker.execute("CREATE QUEUE W CREATE QUEUE Later; SEND TO QUEUE W WITH KEY = 'other' ('stays')");
        enter();
        visit("queue/W");
        press("Send");
        page.locator("dialog input").first().fill("k'1");
        page.fill("dialog textarea", "typed \"here\"");
        answer("Send");
        expect("dialog").containsText("Sent 1 message.");
        answer("Close");
        page.fill("[name=key]", "k'1");
        press("Find");
        expect("[aria-label=Messages] tbody tr").hasCount(1);
        Path file = page.waitForDownload(() -> press("Export")).path();
        answer("Close");
        press("Move");
        page.fill("dialog input", "Later");
        answer("Count");
        expect("dialog").containsText("Move 1 message from queue W, key k'1, to queue Later?");
        answer("Move");
        expect("dialog").containsText("Moved 1 message.");
        answer("Close");
        expect("main").containsText("No message matches.");
        page.fill("[name=key]", "typed and not searched");
        press("Purge");
        expect("dialog").containsText("There is no message to purge");
        visit("queue/Later");
        expect("h2 >> nth=0").hasText("Later");
        press("Purge");
        expect("dialog").containsText("Purge 1 message");
        a.broker.execute("SEND TO QUEUE Later ('after the count')");
        answer("Purge");
        answer("Close");
        press("Import");
        page.setInputFiles("dialog input", file);
        answer("Import");
        expect("[aria-label=Messages] tbody tr").containsText(new String[] {"after the count", "typed \"here\""});
        assertThat(a.value("SELECT COUNT(*) FROM W")).isEqualTo(1L);
    }

    @Test
    void aMessageShowsAsItWasSent() throws JMSException {
        a.broker.execute(
                "CREATE QUEUE W; SEND TO QUEUE W ('Café') SEND TO QUEUE W (N'東京の注文') SEND TO QUEUE W (N'€100 paid')"
                        + " SEND TO QUEUE W (N'<a><b><![CDATA[<x> <y>]]></b></a>')");
        try (JMSContext context = a.broker.connectionFactory().createContext()) {
            context.createProducer()
                    .setJMSType("Quote")
                    .setProperty("id", Long.MAX_VALUE)
                    .setDeliveryDelay(3_600_000)
                    .send(context.createQueue("W"), Map.<String, Object>of("price", 2.5));
        }
        enter();
        visit("queue/W");
        List<String> shown = List.of("Café", "東京の注文", "€100 paid", "<b><![CDATA[<x> <y>]]></b>", "pricedouble2.5");
        for (int i = 0; i < shown.size(); i++) {
            page.keyboard().press("Escape");
            page.locator("[aria-label=Messages] td button").nth(i).click();
            expect("dialog").containsText(shown.get(i));
        }
        expect("dialog").containsText("JMSTypeQuote");
        expect("dialog").containsText("idlong9223372036854775807");
        expect("[aria-label=Messages]").containsText("delayed");
        shoot("message");
    }

    @Test
    void subscriptionsHaveNamesAndConsumersAreListed() {
        try (JMSContext context = a.broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createSharedDurableConsumer(context.createTopic("Prices"), "reports");
            a.broker.execute("SEND TO TOPIC Prices ('1')");
            assertThat(consumer.receiveNoWait()).isNotNull();
            enter();
            follow("Clients");
            expect("[aria-label=Consumers]").containsText("subscription reports of topic Prices");
            shoot("clients");
            press("Roll back");
            answer("Roll back");
            expect("main").containsText("No transaction is open.");
            follow("Topics");
            follow("reports");
            press("Pause");
            answer("Pause");
            expect("[aria-label='Subscription reports of topic Prices']").containsText("paused");
            follow("Topics");
            expect("[aria-label=Subscriptions]").containsText("paused");
            shoot("topics");
            press("Resume");
            expect("[aria-label=Subscriptions]").containsText("running");
            expect("main").not().containsText("#subscription");
        }
    }

    @Test
    void theGrowingQueueCanBeSeen() {
        a.broker.execute("CREATE QUEUE Calm CREATE QUEUE Flooded");
        enter();
        follow("Queues");
        follow("Trend");
        expect("[aria-label=Queues] tbody tr >> nth=0").containsText("steady");
        a.broker.execute("SEND TO QUEUE Flooded ('1')");
        expect("[aria-label=Queues] tbody tr >> nth=0").containsText(Pattern.compile("Flooded.*growing"));
        page.fill("[name=name]", "alm");
        press("Find");
        expect("[aria-label=Queues] tbody a").hasText(new String[] {"Calm"});
    }
}
