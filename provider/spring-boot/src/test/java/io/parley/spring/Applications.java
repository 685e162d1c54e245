package io.parley.spring;

import io.parley.api.Dialogs;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

/** Starts small applications, and reads what they leave. */
final class Applications {
    /** Of both versions of Spring Boot. */
    static final String NO_DATABASE =
            "--spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

    static final String NO_JPA =
            "--spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration";

    private Applications() {}

    @EnableAutoConfiguration
    static class Automatic {}

    static ConfigurableApplicationContext start(Class<?> beans, String... arguments) {
        return new SpringApplicationBuilder(Automatic.class, beans)
                .registerShutdownHook(false)
                .run(arguments);
    }

    static String inMemory() {
        return "--parley.url=mem:" + UUID.randomUUID();
    }

    static void send(JmsTemplate jms, String to, String key, String body) {
        jms.convertAndSend(to, body, message -> {
            message.setStringProperty("JMSXGroupID", key);
            return message;
        });
    }

    static List<String> drain(ConnectionFactory factory, String queue) {
        try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
            List<String> bodies = Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                    .takeWhile(Objects::nonNull)
                    .toList();
            context.commit();
            return bodies;
        }
    }

    /** The first column, as text. */
    static List<String> query(ConnectionFactory factory, String script) {
        try (JMSContext context = factory.createContext()) {
            return Dialogs.of(context).execute(script).rows().stream()
                    .map(row -> String.valueOf(row.get(0)))
                    .toList();
        }
    }
}
