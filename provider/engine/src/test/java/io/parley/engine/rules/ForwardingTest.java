package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.protocol.Request;
import io.parley.protocol.link.Frame;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ForwardingTest extends Networks {
    private final Node gateway = forwarder("gateway", "target");
    private final Node target = node("target");

    @BeforeEach
    void routeThroughTheGateway() {
        node.execute(route("Far", "SERVICE_NAME = 'T'", "gateway"));
    }

    @Test
    void fwd1OnlyAnEndpointThatMayForwardDoes() {
        gateway.execute("ALTER ENDPOINT e FOR SERVICE_BROKER (MESSAGE_FORWARDING = DISABLED)");
        assertThat(status(open("m"))).contains("MESSAGE_FORWARDING = ENABLED");
        gateway.execute("ALTER ENDPOINT e FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED)");
        target.run(tx -> tx.send(onlyHandle(target), "reply"));

        assertThat(drain(target, "TQ")).containsExactly("m");
        assertThat(receive("IQ")).containsExactly("reply");
    }

    @Test
    void fwd2AForwarderKeepsAndAcknowledgesNothing() {
        UUID dialog = open("1");
        world.loses = packet -> packet.to() == target;
        send(dialog, "2");
        assertThat(node.endpoint(dialog).untransmitted()).isOne();
        assertThat(gateway.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));

        loseNothing();
        gateway.restart();
        world.pass(2000);
        assertThat(drain(target, "TQ")).containsExactly("1", "2");
    }

    @Test
    void fwd3EachHopCounts() {
        forwarder("second", "target");
        gateway.execute("USE msdb ALTER ROUTE Onward WITH ADDRESS = 'TCP://second'");
        open("m");

        assertThat(drain(target, "TQ")).containsExactly("m");
        assertThat(world.sent(Frame.Open.class))
                .map(each -> ((Frame.Open) each.frame()).hops())
                .containsExactly(32, 31, 30);
    }

    @Test
    void fwd4ACircleOfRoutesEndsWithAStatus() {
        forwarder("second", "gateway");
        gateway.execute("USE msdb ALTER ROUTE Onward WITH ADDRESS = 'TCP://second'");
        assertThat(status(open("m"))).contains("32 hops");
        gateway.execute("USE msdb ALTER ROUTE Onward WITH ADDRESS = 'TCP://target'");
        world.pass(1000);
        assertThat(drain(target, "TQ")).containsExactly("m");
    }

    @Test
    void fwd4AFullForwarderOrADeadNextHopIsNamed() {
        UUID dialog = open("1");
        gateway.congested = true;
        send(dialog, "2");
        assertThat(status(dialog)).contains("MESSAGE_FORWARD_SIZE");
        gateway.congested = false;
        target.crash();
        world.pass(3000);
        assertThat(status(dialog)).contains("A forwarder has no link to TCP://target:4022", "refused");

        target.boot();
        world.pass(2000);
        assertThat(drain(target, "TQ")).containsExactly("1", "2");
    }

    @Test
    void fwd4AMessageLargerThanTheForwardersMemoryGetsThrough() {
        gateway.execute("ALTER ENDPOINT e FOR SERVICE_BROKER (MESSAGE_FORWARD_SIZE = 1)");
        String large = "x".repeat(3 << 20);
        open(large);
        assertThat(drain(target, "TQ").equals(List.of(large))).isTrue();
    }

    @Test
    void aDialogFollowsItsRouteToAnotherWay() {
        UUID dialog = open("through the gateway");
        node.execute("ALTER ROUTE Far WITH ADDRESS = 'TCP://target'");
        gateway.crash();
        world.settle();
        target.run(tx -> tx.send(onlyHandle(target), "reply"));
        send(dialog, "direct");

        assertThat(drain(target, "TQ")).containsExactly("through the gateway", "direct");
        assertThat(receive("IQ")).containsExactly("reply");
    }

    @Test
    void rte7AReplyArrivesThoughTheTargetFirstTriesARouteOfItsOwn() {
        target.execute(route("Back", "SERVICE_NAME = 'I'", node.name));
        open("question");
        gateway.crash();
        world.settle();
        target.run(tx -> tx.send(onlyHandle(target), "reply"));
        world.pass(2000);
        gateway.boot();
        world.pass(30_000);

        assertThat(receive("IQ")).containsExactly("reply");
    }
}
