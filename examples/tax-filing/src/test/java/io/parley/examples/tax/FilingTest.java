package io.parley.examples.tax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class FilingTest {
    private final EmbeddedBroker broker = EmbeddedBroker.open("mem:filing?closedRetention=0s");
    private final JMSContext office = session();
    private final JMSContext registry = session();
    private final JMSContext payer = session();

    private JMSContext session() {
        return broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED);
    }

    @AfterEach
    void close() {
        Stream.of(office, registry, payer).forEach(JMSContext::close);
        broker.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            T-100 | 42000 | PT1H | tax due 8400
            T-100 | 30000 | PT1H | error 1: The return declares 30000, and the registry has 42000.
            T-300 | 18000 | PT0.1S | error 2: The wage registry did not answer in time.
            T-100 | plenty | PT1H | error -9615:
            """)
    void eachFilingIsAnsweredAndLeavesNothingBehind(String id, String income, Duration patience, String outcome) {
        broker.deploy(Main.class.getResource("/tax.sql"));
        new TaxOffice(office, patience).open();
        new Registry(registry, Map.of("T-100", 42_000)).open();

        assertThat(Main.file(payer, "<return payer='" + id + "' income='" + income + "'/>"))
                .startsWith(outcome);
        await().untilAsserted(() -> assertThat(Dialogs.of(payer).endpoints(9)).isEmpty());
        assertThat(Dialogs.of(payer).browse("ParleyDeadLetters", 9)).isEmpty();
    }
}
