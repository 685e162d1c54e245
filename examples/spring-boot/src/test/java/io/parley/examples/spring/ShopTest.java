package io.parley.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

@Timeout(120)
class ShopTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachCustomersReceiptsComeInOrder(boolean remote) throws IOException {
        String address;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        String embedded = "mem:" + UUID.randomUUID();
        try (EmbeddedBroker broker = EmbeddedBroker.open(embedded + "?listen=" + address)) {
            broker.execute("CREATE LOGIN shop WITH PASSWORD = 'example' GRANT SEND, RECEIVE TO shop");
            try (ConfigurableApplicationContext spring = SpringApplication.run(
                    ShopApplication.class,
                    "--parley.url=" + (remote ? "tcp://" + address : embedded),
                    "--parley.user=shop",
                    "--parley.password=example")) {
                List<String> receipts = ShopApplication.order(spring.getBean(JmsTemplate.class), 200);
                for (String customer : List.of("Receipt for customer 0", "Receipt for customer 1")) {
                    assertThat(receipts.stream().filter(receipt -> receipt.startsWith(customer)))
                            .isEqualTo(IntStream.range(0, 100)
                                    .mapToObj(i -> customer + ", order " + i)
                                    .toList());
                }
            }
        }
    }
}
