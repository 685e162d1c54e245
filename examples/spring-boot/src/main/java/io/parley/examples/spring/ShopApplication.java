package io.parley.examples.spring;

import io.parley.api.Parley;
import java.util.List;
import java.util.stream.Stream;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/** Places orders, and prints the receipts. */
@SpringBootApplication
public class ShopApplication {
    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext spring = SpringApplication.run(ShopApplication.class, arguments)) {
            order(spring.getBean(JmsTemplate.class), 6).forEach(System.out::println);
        }
    }

    static List<String> order(JmsTemplate jms, int count) {
        for (int i = 0; i < count; i++) {
            String customer = "customer " + i % 2;
            jms.convertAndSend("Orders", customer + ", order " + i / 2, message -> {
                // One key is worked on by one transaction at a time, in order.
                message.setStringProperty("JMSXGroupID", customer);
                return message;
            });
        }
        return Stream.generate(() -> String.valueOf(jms.receiveAndConvert("Receipts")))
                .limit(count)
                .toList();
    }

    /** The receipt is sent in the transaction that received the order. */
    @JmsListener(destination = "Orders")
    @SendTo("Receipts")
    public String take(String order) {
        return "Receipt for " + order;
    }

    @Bean(destroyMethod = "stop")
    JmsPoolConnectionFactory connectionFactory(
            @Value("${parley.url}") String url,
            @Value("${parley.user}") String user,
            @Value("${parley.password}") String password) {
        JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
        pool.setConnectionFactory(Parley.connectionFactory(url, user, password));
        return pool;
    }
}
