package io.parley.examples.spring;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;

/** Places six orders, of which two are refused, and prints the receipts. */
@SpringBootApplication
public class ShopApplication {
    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext spring = SpringApplication.run(ShopApplication.class, arguments)) {
            Checkout checkout = spring.getBean(Checkout.class);
            int placed = 0;
            for (String item : List.of("tea", "milk", "unicorn")) {
                for (String customer : List.of("customer 1", "customer 2")) {
                    try {
                        checkout.order(customer, item);
                        placed++;
                    } catch (DataIntegrityViolationException e) {
                        System.out.println(
                                "No " + item + " for " + customer + ": neither a row nor a message is left.");
                    }
                }
            }
            for (int i = 0; i < placed; i++) {
                System.out.println(checkout.nextReceipt());
            }
        }
    }
}
