package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.link.Frame;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Several instances, each with the services of {@link Rules}. */
abstract class Networks extends Rules {
    static final String ENDPOINT =
            "CREATE ENDPOINT e STATE = STARTED AS TCP (LISTENER_PORT = 4022) FOR SERVICE_BROKER ";

    /** An instance that passes T on. */
    Node forwarder(String name, String next) {
        Node added = node(name);
        added.execute(
                ENDPOINT + "(MESSAGE_FORWARDING = ENABLED) USE msdb " + route("Onward", "SERVICE_NAME = 'T'", next));
        return added;
    }

    static String route(String name, String options, String host) {
        return "CREATE ROUTE " + name + " WITH " + options + (options.isEmpty() ? "" : ",") + " ADDRESS = 'TCP://"
                + host + "' ";
    }

    static UUID brokerOf(Node instance) {
        return ((Definition.Database) instance.call(new Request.ListDefinitions(0, "parley", Kind.DATABASE))
                        .get(2))
                .broker();
    }

    static String naming(Node instance) {
        return "SERVICE_NAME = 'T', BROKER_INSTANCE = '" + brokerOf(instance) + "'";
    }

    static List<String> drain(Node instance, String queue) {
        return Stream.generate(() -> instance.<List<String>>get(tx -> tx.receive(queue)))
                .takeWhile(got -> !got.isEmpty())
                .flatMap(List::stream)
                .toList();
    }

    static UUID onlyHandle(Node instance) {
        assertThat(instance.endpoints()).hasSize(1);
        return instance.endpoints().get(0).handle();
    }

    UUID openTo(String service, UUID broker, String text) {
        return node.get(tx ->
                tx.send(tx.dialog(new DialogSpec("I", service, broker, "DEFAULT", 100_000, false), null, null), text));
    }

    List<Frame.Transfer> transfers() {
        return world.sent(Frame.Transfer.class).stream()
                .map(each -> (Frame.Transfer) each.frame())
                .toList();
    }

    void loseTransfers() {
        world.loses = packet -> packet.frame() instanceof Frame.Transfer;
    }

    void loseNothing() {
        world.loses = packet -> false;
    }
}
