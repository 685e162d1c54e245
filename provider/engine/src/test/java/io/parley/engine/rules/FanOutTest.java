package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FanOutTest extends Networks {
    private Node laptop(int number) {
        Node laptop = node("laptop" + number);
        laptop.execute("CREATE SERVICE Field" + number + " ON QUEUE TQ ([DEFAULT]) "
                + route("Home", "SERVICE_NAME = 'Home', KEEP_CONNECTED = ON", "a"));
        laptop.crash();
        node.execute(
                "CREATE ROUTE r%d WITH SERVICE_NAME = 'Field%<d', ADDRESS = 'PEER://laptop%<d' CREATE SUBSCRIPTION s%<d ON TOPIC Prices TO SERVICE 'Field%<d'"
                        .formatted(number));
        return laptop;
    }

    private void publish(String text) {
        node.run(tx ->
                node.call(tx.sending(new Target.ToTopic("Prices", null, 4, false, "origin"), BuiltIns.DEFAULT, text)));
    }

    @BeforeEach
    void createTheTopic() {
        node.execute("CREATE TOPIC Prices");
    }

    @Test
    void twoHundredSubscribersThatAreMostlyAwayGetEverythingInOrder() {
        List<Node> laptops = IntStream.range(0, 200).mapToObj(this::laptop).toList();
        Random random = new Random(1);
        String[] prices = numbered(40);
        for (String price : prices) {
            publish(price);
            List<Node> online = random.ints(0, 200)
                    .distinct()
                    .limit(5)
                    .mapToObj(laptops::get)
                    .toList();
            world.loses = packet -> random.nextInt(10) == 0;
            online.forEach(Node::boot);
            world.pass(500);
            online.forEach(Node::crash);
        }
        assertThat(node.totals().bodies()).as("each body is stored once").isEqualTo(prices.length);

        loseNothing();
        for (Node laptop : laptops) {
            laptop.boot();
            world.settle();
            assertThat(laptop.browse("TQ")).containsExactly(prices);
            laptop.crash();
        }
        assertThat(node.totals().bodies()).isZero();
    }

    @Test
    void aSelectorFiltersAndDroppingTheSubscriptionFreesItsBacklog() {
        laptop(1);
        node.execute("CREATE SUBSCRIPTION Near ON TOPIC Prices TO SERVICE 'T' WHERE 'text = ''wanted'''");
        publish("wanted");
        publish("other");
        assertThat(receive("TQ")).containsExactly("wanted");
        assertThat(node.totals().bodies()).isEqualTo(2);
        node.execute("DROP SUBSCRIPTION s1 ON TOPIC Prices");
        assertThat(node.totals().bodies()).isZero();
    }
}
