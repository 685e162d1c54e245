package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jms.core.JmsClient;
import org.springframework.transaction.support.TransactionTemplate;

/** What only Spring Boot 4 has, without its own module for JMS. */
@Tag("slow")
class JmsClientTest {
    static class Nothing {}

    @Test
    void spr1JmsClientJoinsTheTransaction() {
        try (var spring = Applications.start(Nothing.class, Applications.inMemory(), Applications.NO_JPA)) {
            JmsClient client = spring.getBean(JmsClient.class);
            spring.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                client.destination("Letters").send("undone");
                status.setRollbackOnly();
            });
            client.destination("Letters").send("kept");

            assertThat(client.destination("Letters").receive(String.class)).contains("kept");
        }
    }

    @Test
    void aPropertyThatNothingWouldReadIsRefused() {
        assertThatThrownBy(() -> Applications.start(
                        Nothing.class,
                        Applications.inMemory(),
                        Applications.NO_DATABASE,
                        "--spring.jms.pub-sub-domain=true",
                        "--logging.level.root=off"))
                .hasStackTraceContaining("spring.jms.pub-sub-domain would have no effect");
    }
}
