package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoutingTest extends Networks {
    private final Node b = node("b");
    private final Node c = node("c");

    @Test
    void rte1TheSendersRoutesApplyHereAndThoseOfMsdbThere() {
        node.execute("USE msdb " + route("Ignored", "SERVICE_NAME = 'T'", "c"));
        open("local");
        assertThat(receive("TQ")).containsExactly("local");

        node.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
        b.execute("USE msdb DROP ROUTE AutoCreatedLocal");
        assertThat(status(open("far"))).contains("No route in database 'msdb'");
        b.execute("USE msdb CREATE ROUTE Here WITH ADDRESS = 'LOCAL'");
        assertThat(drain(b, "TQ")).containsExactly("far");
    }

    @Test
    void rte2AnExpiredRouteIsIgnoredUntilItIsAltered() {
        node.execute("DROP ROUTE AutoCreatedLocal " + route("Far", "SERVICE_NAME = 'T', LIFETIME = 5", "b"));
        world.pass(5000);
        assertThat(status(open("m"))).contains("No route");
        assertThat(definitions(Kind.ROUTE, Definition.Route.class)).hasSize(1);
        node.execute("ALTER ROUTE Far WITH LIFETIME = 60");
        assertThat(drain(b, "TQ")).containsExactly("m");
    }

    @Test
    void rte3TheMostExactRouteWins() {
        Node d = node("d");
        node.execute(route("ByName", "SERVICE_NAME = 'T'", "b") + route("Exact", naming(c), "c")
                + "DROP ROUTE AutoCreatedLocal " + route("Rest", "", "d"));
        openTo("T", brokerOf(c), "step 1");
        open("step 2");
        node.execute("DROP ROUTE ByName");
        open("step 3");
        openTo("T", brokerOf(d), "step 5");
        node.execute("DROP ROUTE Rest");
        openTo("T", brokerOf(node), "step 6");

        assertThat(status(openTo("Other", null, "step 7"))).contains("No route");
        assertThat(Stream.of(c, b, d, node).map(each -> drain(each, "TQ")))
                .containsExactly(List.of("step 1", "step 3"), List.of("step 2"), List.of("step 5"), List.of("step 6"));
    }

    @Test
    void rte4AMirrorComesBeforeLocalAndLocalBeforeTheNetwork() {
        node.execute(route("Rest", "", "b"));
        b.execute("CREATE SERVICE OnlyThere ON QUEUE TQ ([DEFAULT])");
        open("here");
        openTo("OnlyThere", null, "there");
        node.execute("CREATE ROUTE Here WITH " + naming(c) + ", ADDRESS = 'LOCAL' " + route("Plain", naming(c), "b")
                + route("Mirrored", naming(c) + ", MIRROR_ADDRESS = 'TCP://c'", "gone"));
        open("mirrored");

        assertThat(Stream.of(node, b, c).map(each -> drain(each, "TQ")))
                .containsExactly(List.of("here"), List.of("there"), List.of("mirrored"));
    }

    @Test
    void rte5LocalPrefersTheSendersDatabaseAndSkipsDisabledOnes() {
        String services =
                " CREATE QUEUE Q CREATE SERVICE T ON QUEUE Q ([DEFAULT]) CREATE SERVICE Shared ON QUEUE Q ([DEFAULT]) ";
        node.execute("USE master" + services + "USE msdb" + services);
        node.execute("ALTER DATABASE master SET DISABLE_BROKER");
        UUID msdb = definitions(Kind.DATABASE, Definition.Database.class).get(1).broker();

        assertThat(Stream.of(open("own"), openTo("Shared", null, "other"), openTo("T", msdb, "named"))
                        .map(each -> node.endpoint(each).farBroker()))
                .containsExactly(brokerOf(node), msdb, msdb);
    }

    @Test
    void rte6DialogsSpreadOverBrokersAndStayWithTheirs() {
        node.execute(route("B", naming(b), "b") + route("C", naming(c), "c"));
        List<UUID> dialogs = IntStream.range(0, 40).mapToObj(i -> open("first")).toList();
        dialogs.forEach(dialog -> send(dialog, "second"));

        assertThat(b.endpoints().size())
                .isBetween(10, 30)
                .isEqualTo(40 - c.endpoints().size());
        assertThat(drain(b, "TQ")).hasSize(2 * b.endpoints().size());
    }

    @Test
    void rte6ADialogIsPinnedBeforeItsFirstMessageLeaves() {
        node.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
        world.loses = packet -> packet.frame() instanceof Frame.Ack;
        UUID dialog = open("once");
        node.restart();
        node.execute("ALTER ROUTE Far WITH ADDRESS = 'TCP://c'");
        loseNothing();
        world.pass(200_000);

        assertThat(c.endpoints()).isEmpty();
        assertThat(status(dialog)).contains("The dialog is with instance");
        node.execute("ALTER ROUTE Far WITH ADDRESS = 'TCP://b'");
        assertThat(status(dialog)).isEmpty();
        assertThat(drain(b, "TQ")).containsExactly("once");
    }

    @Test
    void rte6ADialogThatWasTurnedAwayMayGoElsewhere() {
        b.execute("DROP SERVICE T");
        node.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
        assertThat(status(open("m"))).contains("Service 'T' does not exist");
        node.execute("ALTER ROUTE Far WITH ADDRESS = 'TCP://c'");
        assertThat(drain(c, "TQ")).containsExactly("m");
    }

    @Test
    void rte7And8AnswersNeedNoRouteOnEitherSide() {
        node.execute(route("Far", "SERVICE_NAME = 'T'", "b") + "USE msdb DROP ROUTE AutoCreatedLocal");
        b.execute("DROP ROUTE AutoCreatedLocal");
        UUID dialog = open("m");
        b.run(tx -> tx.send(onlyHandle(b), "reply"));

        assertThat(node.endpoint(dialog).untransmitted()).isZero();
        assertThat(receive("IQ")).containsExactly("reply");
        assertThat(world.dials).containsExactly("TCP://b:4022");
    }

    @Test
    void rte9TransportTakesTheAddressFromTheName() {
        b.execute("CREATE SERVICE [TCP://b:4022/Orders] ON QUEUE TQ ([DEFAULT])");
        node.execute("CREATE ROUTE ByName WITH ADDRESS = 'TRANSPORT'");
        openTo("TCP://b:4022/Orders", null, "m");
        assertThat(drain(b, "TQ")).containsExactly("m");
        refused(Errors.TRANSPORT_WITH_SERVICE, "CREATE ROUTE Bad WITH SERVICE_NAME = 'T', ADDRESS = 'TRANSPORT'");
    }

    @Test
    void rte9ARouteToTheOwnPortGoesOverTheNetwork() {
        node.execute(route("Loop", "SERVICE_NAME = 'T'", "a"));
        UUID dialog = open("m");
        send(targetOf(dialog), "reply");

        assertThat(transfers()).hasSize(2);
        assertThat(List.of(receive("TQ"), receive("IQ"))).containsExactly(List.of("m"), List.of("reply"));
    }

    @Test
    void rte10MessagesGoToWhicheverAddressHasTheBroker() {
        node.execute(route("Far", naming(b) + ", MIRROR_ADDRESS = 'TCP://mirror'", "b"));
        UUID dialog = open("before");
        world.point("b", c);
        world.cutAll();
        send(dialog, "after");
        world.pass(3000);
        assertThat(status(dialog)).contains("Neither address");

        world.point("mirror", b);
        world.pass(1000);
        assertThat(drain(b, "TQ")).containsExactly("before", "after");
        assertThat(c.endpoints()).isEmpty();
        refused(Errors.MIRROR_NEEDS_BROKER, route("Bad", "MIRROR_ADDRESS = 'TCP://c'", "b"));
    }

    @Test
    void rte11AMissingRouteIsAskedForOnce() {
        node.execute(
                "CREATE QUEUE Config CREATE SERVICE [%s] ON QUEUE Config ([%s]) CREATE ROUTE Config WITH SERVICE_NAME = '%1$s', ADDRESS = 'LOCAL'"
                        .formatted(BuiltIns.CONFIGURATION_SERVICE, BuiltIns.CONFIGURATION));
        assertThat(status(open("1"))).contains(BuiltIns.CONFIGURATION_SERVICE);
        open("2");

        String type = BuiltIns.CONFIGURATION + "/MissingRoute";
        assertThat(node.browse("Config"))
                .containsExactly("<MissingRoute xmlns=\"" + type + "\"><SERVICE_NAME>T</SERVICE_NAME></MissingRoute>");
        node.run(tx -> {
            Delivery request = tx.take(Tx.queue("Config"), 1).get(0);
            assertThat(request.type()).isEqualTo(type);
            tx.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
            tx.end(request.dialog().handle());
        });
        assertThat(drain(b, "TQ")).containsExactly("1", "2");
    }

    @Test
    void rte12ARouteInUseMayBeDroppedAndMessagesWaitForTheNext() {
        node.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
        UUID dialog = open("1");
        node.execute("DROP ROUTE Far");
        send(dialog, "2");
        world.pass(600_000);
        assertThat(status(dialog)).contains("no route leads to it");
        node.execute(route("Far", "SERVICE_NAME = 'T'", "b"));
        assertThat(drain(b, "TQ")).containsExactly("1", "2");
    }

    @Test
    void aPeerThatOnlyDialsCollectsWhatWaitsForItsLogin() {
        node.execute("CREATE ROUTE Laptop WITH SERVICE_NAME = 'T', ADDRESS = 'PEER://b'");
        UUID dialog = open("m");
        c.execute(route("Home", "SERVICE_NAME = 'Home', KEEP_CONNECTED = ON", "a"));
        assertThat(status(dialog)).contains("PEER://b", "dials in");

        b.execute(route("Home", "SERVICE_NAME = 'Home', KEEP_CONNECTED = ON", "a"));
        assertThat(drain(b, "TQ")).containsExactly("m");
        assertThat(c.endpoints()).isEmpty();
    }

    @Test
    void rte6AKeyReachesOneInstanceInEveryDialogAndAfterARestart() {
        node.execute(route("B", naming(b), "b") + route("C", naming(c), "c"));
        List<List<String>> rounds = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            node.run(tx ->
                    IntStream.range(0, 20).forEach(key -> tx.sendKeyed(Tx.spec("I", "T"), "key" + key, "key" + key)));
            for (Node far : List.of(b, c)) {
                rounds.add(Stream.generate(() -> far.<List<String>>get(tx -> tx.consume("TQ")))
                        .takeWhile(got -> !got.isEmpty())
                        .flatMap(List::stream)
                        .sorted()
                        .toList());
            }
            world.pass(2 * RETENTION_MILLIS);
            assertThat(node.endpoints()).as("dialogs that have not retired").isEmpty();
            node.restart();
        }
        assertThat(rounds.get(0).size() + rounds.get(1).size()).isEqualTo(20);
        assertThat(rounds.subList(0, 2)).noneMatch(List::isEmpty).isEqualTo(rounds.subList(2, 4));
    }
}
