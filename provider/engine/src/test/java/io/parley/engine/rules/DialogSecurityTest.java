package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.engine.simulation.World;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DialogSecurityTest extends Networks {
    private static final String BINDING = "CREATE REMOTE SERVICE BINDING ToT TO SERVICE 'T' WITH USER = Shop";
    private final Node gateway = forwarder("gateway", "target");
    private final Node target = node("target");

    @BeforeEach
    void exchangeCertificates() {
        node.execute(route("Far", "SERVICE_NAME = 'T'", "gateway") + "CREATE MASTER KEY CREATE USER Shop WITHOUT LOGIN "
                + certificate("Own", 2030));
        target.execute(ENDPOINT + "CREATE MASTER KEY CREATE USER Buyer WITHOUT LOGIN GRANT SEND ON SERVICE::T TO Buyer "
                + certificate("Own", 2030));
        install(node, "Own", target, "Buyer");
        install(target, "Own", node, "Shop");
    }

    private static String certificate(String name, int untilYear) {
        return "CREATE CERTIFICATE " + name + " WITH SUBJECT = 'test', START_DATE = '20200101', EXPIRY_DATE = '"
                + untilYear + "0101' ";
    }

    private static Definition.Certificate find(Node instance, String name) {
        return (Definition.Certificate)
                instance.call(new Request.ListDefinitions(0, "parley", Kind.CERTIFICATE)).stream()
                        .filter(each -> each.name().equals(name))
                        .findFirst()
                        .orElseThrow();
    }

    private static void install(Node from, String name, Node to, String user) {
        to.execute("CREATE CERTIFICATE " + user + name + " AUTHORIZATION " + user + " FROM BINARY = 0x"
                + HexFormat.of()
                        .formatHex(Base64.getDecoder().decode(find(from, name).encoded())));
    }

    private UUID openEncrypted(String service, String text) {
        return node.get(tx ->
                tx.send(tx.dialog(new DialogSpec("I", service, null, "DEFAULT", 100_000, true), null, null), text));
    }

    private boolean travelledInTheClear(String text) {
        return world.history.stream()
                .anyMatch(packet -> new String(packet.bytes(), StandardCharsets.ISO_8859_1).contains(text));
    }

    @Test
    void dse1TheBindingDecides() {
        target.execute("GRANT SEND ON SERVICE::T TO public");
        open("no security");
        assertThat(status(openEncrypted("T", "asked for it"))).contains("CREATE REMOTE SERVICE BINDING");
        node.execute(BINDING);
        open("bound anyway");

        assertThat(drain(target, "TQ")).containsExactly("no security", "asked for it", "bound anyway");
        assertThat(Stream.of("no security", "asked for it", "bound anyway").map(this::travelledInTheClear))
                .containsExactly(true, false, false);
        refused(Errors.ALREADY_BOUND, BINDING.replace("ToT", "Second"));
    }

    @Test
    void dse2AFullDialogIsSecretBothWaysAndAcrossRestarts() {
        node.execute(BINDING);
        UUID dialog = open("question one");
        List.of(node, gateway, target).forEach(Node::restart);
        send(dialog, "question two".repeat(200_000));
        target.run(tx -> tx.send(onlyHandle(target), "the answer"));
        world.pass(3000);

        assertThat(drain(target, "TQ")).map(String::length).containsExactly(12, 2_400_000);
        assertThat(receive("IQ")).containsExactly("the answer");
        assertThat(Stream.of("question", "the answer").map(this::travelledInTheClear))
                .containsOnly(false);
    }

    @Test
    void dse2And6AnAnonymousSenderNeedsNoCertificateAndActsAsPublic() {
        node.execute(BINDING + ", ANONYMOUS = ON DROP CERTIFICATE Own");
        open("refused");
        assertThat(receive("IQ")).containsExactly("ERROR -8494");
        target.execute("GRANT SEND ON SERVICE::T TO public");
        open("anonymous");
        assertThat(drain(target, "TQ")).containsExactly("anonymous");
        assertThat(travelledInTheClear("anonymous")).isFalse();
    }

    @Test
    void dse3TheActiveCertificateThatLastsLongestIsUsed() {
        node.execute(BINDING + " " + certificate("Later", 2035) + certificate("Inactive", 2040)
                + "ACTIVE FOR BEGIN_DIALOG = OFF");
        assertThat(status(open("m"))).contains(find(node, "Later").fingerprint(), "CREATE CERTIFICATE");
        install(node, "Later", target, "Buyer");
        assertThat(drain(target, "TQ")).containsExactly("m");
    }

    @Test
    void dse3AKeyUnderAPasswordCannotBeUsed() {
        node.execute(BINDING + " DROP CERTIFICATE Own "
                + certificate("Locked", 2030).replace("WITH", "ENCRYPTION BY PASSWORD = 'p' WITH"));
        assertThat(status(open("m"))).contains("private key under the master key");
    }

    @Test
    void dse4AndXmt8AForwarderCanAlterNothing() {
        node.execute(BINDING);
        UUID dialog = open("first");
        world.loses = packet -> packet.to() == target;
        send(dialog, "pay 10");
        Packet held = world.history.get(world.history.size() - 1).packet();
        Frame.Transfer frame = (Frame.Transfer) held.frame();
        byte[] flipped = held.content().clone();
        flipped[3] ^= 1;
        Frame retyped = new Frame.Transfer(
                frame.to(),
                frame.fromBroker(),
                frame.toBroker(),
                frame.terms(),
                1,
                BuiltIns.END_DIALOG,
                true,
                frame.stamp(),
                0,
                0,
                0,
                0,
                0,
                0,
                null);
        int before = world.history.size();

        for (Packet forged : List.of(
                held.with(flipped, held.seal()),
                held.with(Tx.content("pay 99"), null),
                new Packet(retyped, held.content(), held.circuit(), held.stamp(), 0, held.seal()))) {
            world.inject(gateway, target, forged);
        }
        world.settle();
        assertThat(world.history).as("no answer").hasSize(before);
        long circuit = world.sent(Frame.Open.class).get(0).packet().circuit();
        world.inject(gateway, node, new Packet(new Frame.Ack(frame.to().far(), brokerOf(target), 2), circuit));
        assertThat(node.endpoint(dialog).untransmitted()).isOne();

        world.inject(gateway, target, held);
        assertThat(drain(target, "TQ")).containsExactly("first", "pay 10");
    }

    @Test
    void dse4And5WithinAnInstanceOnlyMasterKeysAreNeeded() {
        node.execute(
                "CREATE SERVICE Near ON QUEUE TQ ([DEFAULT]) USE msdb CREATE QUEUE Q CREATE SERVICE Next ON QUEUE Q ([DEFAULT])");
        UUID dialog = openEncrypted("Next", "m");
        assertThat(status(dialog)).contains("database 'msdb' has no master key");
        node.execute("USE msdb CREATE MASTER KEY");
        assertThat(status(dialog)).isEmpty();

        node.execute("DROP CERTIFICATE Own DROP MASTER KEY");
        openEncrypted("Near", "same database");
        assertThat(receive("TQ")).containsExactly("same database");
    }

    @Test
    void dse6SendIsCheckedOnceForTheOwnerOfTheSigningCertificate() {
        node.execute(BINDING);
        UUID dialog = open("1");
        target.execute("REVOKE SEND ON SERVICE::T FROM Buyer");
        send(dialog, "2");
        open("refused");
        assertThat(drain(target, "TQ")).containsExactly("1", "2");
        assertThat(receive("IQ")).containsExactly("ERROR -8494");
    }

    @Test
    void dse7TheTargetsCertificateMustBeThatOfItsServicesOwner() {
        node.execute(BINDING);
        target.execute("CREATE USER Clerk WITHOUT LOGIN ALTER AUTHORIZATION ON SERVICE::T TO Clerk");
        assertThat(status(open("m"))).contains("The owner of its service, 'clerk'");
        target.execute("ALTER AUTHORIZATION ON CERTIFICATE::Own TO Clerk");
        assertThat(drain(target, "TQ")).containsExactly("m");
    }

    @Test
    void dse8ACallerNeedsReceiveOnItsOwnQueue() {
        node.execute("CREATE LOGIN app WITH PASSWORD = 'p' GRANT SEND ON SERVICE::T TO app");
        node.caller = node.login(1, "app");
        assertThat(refused(Errors.PERMISSION_DENIED, tx -> tx.dialog("I", "T")))
                .contains("GRANT RECEIVE ON QUEUE::[IQ]");
    }

    @Test
    void aCertificateWarnsDailyFromThirtyDaysBeforeItExpires() {
        long untilMillis = find(node, "Own").untilMillis();
        world.pass(untilMillis - world.nowMillis - Duration.ofDays(30).toMillis() - 1);
        assertThat(node.warnings).isEmpty();
        world.pass(Duration.ofHours(25).toMillis());
        assertThat(node.warnings)
                .filteredOn(text -> text.contains("'Own'") && text.contains("expires at 2030-01-01"))
                .hasSize(2);
    }

    @Test
    void aRecordingCannotBeginADialogAgainOnceThatIsForgotten() {
        node.execute(BINDING);
        UUID dialog = open("pay 10");
        List<World.Flying> recording = world.sent(Frame.Transfer.class);
        assertThat(drain(target, "TQ")).containsExactly("pay 10");
        // A clean-up raises no floor, and so is what a forwarder with a new name sees.
        target.run(tx -> tx.cleanUp(onlyHandle(target)));
        world.pass(120_000);
        int challenges = world.sent(Frame.Challenge.class).size();
        recording.stream().filter(each -> each.to() == target).forEach(world::replay);
        world.settle();

        assertThat(world.sent(Frame.Challenge.class)).hasSizeGreaterThan(challenges);
        assertThat(target.endpoints()).isEmpty();
        assertThat(status(dialog)).isEmpty();
    }
}
