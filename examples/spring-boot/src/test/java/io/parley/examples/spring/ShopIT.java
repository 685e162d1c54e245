package io.parley.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataIntegrityViolationException;

@SpringBootTest
@Timeout(120)
class ShopIT {
    @Autowired
    Checkout checkout;

    @Test
    void aRefusedOrderSendsNothing() {
        assertThatThrownBy(() -> checkout.order("customer 1", "unicorn"))
                .isInstanceOf(DataIntegrityViolationException.class);
        checkout.order("customer 1", "tea");

        assertThat(checkout.nextReceipt()).isEqualTo("Shipped tea to customer 1");
    }

    @Test
    void thePackagedJarRunsOnADurableBroker(@TempDir Path data) throws Exception {
        Process shop = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        "target/shop.jar",
                        "--parley.url=file:" + data)
                .redirectErrorStream(true)
                .start();
        try {
            List<String> lines = shop.inputReader().lines().toList();

            assertThat(lines)
                    .filteredOn(line -> line.endsWith("to customer 2"))
                    .as(String.join("\n", lines))
                    .containsExactly("Shipped tea to customer 2", "Shipped milk to customer 2");
            assertThat(shop.waitFor()).isZero();
        } finally {
            shop.destroyForcibly();
        }
    }
}
