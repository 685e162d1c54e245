package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Instance {@code a}, with a route to the shop on instance {@code b}. */
@Timeout(120)
public abstract class TwoSites {
    @TempDir
    Path directory;

    public Site a;
    public Site b;

    String optionsOf(String name) {
        return "";
    }

    @BeforeEach
    void start() throws IOException {
        a = new Site(directory, "a", optionsOf("a"));
        b = new Site(directory, "b", optionsOf("b"));
        a.execute("DROP SERVICE Shop CREATE SERVICE Shop ON QUEUE ShopQueue CREATE" + a.routeTo(b.port));
    }

    @AfterEach
    void stop() {
        a.close();
        b.close();
    }

    public void connect() {
        a.secure();
        b.secure().trust(a);
        a.trust(b);
    }

    void assertDelivers(String text) {
        a.order(text);
        assertThat(b.orders(1)).containsExactly(text);
        await().until(() -> Dialogs.of(a.context).transmitting(1).isEmpty());
    }
}
