package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.engine.host.EngineSettings;
import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.engine.simulation.World;
import io.parley.protocol.DialogState;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One instance with an initiating service I on queue IQ, and a target T on queue TQ, on a simulated clock. */
abstract class Rules {
    static final long IDLE_MILLIS = 60_000;
    static final long RETENTION_MILLIS = 30 * 60_000;

    final World world = new World(1);
    final Node node = node("a");

    Node node(String name) {
        Node added = world.node(name, new EngineSettings(IDLE_MILLIS, RETENTION_MILLIS));
        added.execute("""
                CREATE MESSAGE TYPE Ask VALIDATION = WELL_FORMED_XML
                CREATE MESSAGE TYPE Answer
                CREATE MESSAGE TYPE Ping VALIDATION = EMPTY
                CREATE MESSAGE TYPE Spare
                CREATE CONTRACT C (Ask SENT BY INITIATOR, Answer SENT BY TARGET, Ping SENT BY ANY)
                CREATE QUEUE IQ
                CREATE QUEUE TQ
                CREATE SERVICE I ON QUEUE IQ
                CREATE SERVICE T ON QUEUE TQ ([DEFAULT], C)
                """);
        return added;
    }

    /** A second instance, to which T is routed. */
    Node farNode() {
        node.execute("CREATE ROUTE Far WITH SERVICE_NAME = 'T', ADDRESS = 'TCP://b'");
        return node("b");
    }

    /** Begins a dialog from I to T, sends these and commits. */
    UUID open(String... texts) {
        return node.get(tx -> tx.send(tx.dialog("I", "T"), texts));
    }

    UUID openTyped(String contract, String type, String text) {
        return node.get(tx -> tx.sendTyped(tx.dialog("I", "T", contract), type, text));
    }

    UUID openFor(int lifetimeSeconds, String... texts) {
        return node.get(tx -> tx.send(
                tx.dialog(new DialogSpec("I", "T", null, "DEFAULT", lifetimeSeconds, false), null, null), texts));
    }

    void send(UUID handle, String... texts) {
        node.run(tx -> tx.send(handle, texts));
    }

    UUID targetOf(UUID initiator) {
        UUID conversation = node.endpoint(initiator).conversation();
        return node.endpoints().stream()
                .filter(each -> !each.initiator() && each.conversation().equals(conversation))
                .findFirst()
                .orElseThrow()
                .handle();
    }

    UUID groupOf(UUID handle) {
        return node.endpoint(handle).group();
    }

    DialogState state(UUID handle) {
        return node.endpoint(handle).state();
    }

    String status(UUID handle) {
        return node.endpoint(handle).transmissionStatus();
    }

    List<String> receive(String queue) {
        return node.get(tx -> tx.receive(queue));
    }

    void failReceiving(String queue, int times) {
        for (int i = 0; i < times; i++) {
            Tx tx = node.begin();
            assertThat(tx.receive(Tx.queue(queue), 1)).isNotEmpty();
            tx.rollback();
        }
    }

    <D extends Definition> List<D> definitions(Kind kind, Class<D> type) {
        return node.call(new Request.ListDefinitions(0, "parley", kind)).stream()
                .map(type::cast)
                .toList();
    }

    /** Returns the error's message. */
    String refused(int number, Consumer<Tx> work) {
        return refusedNow(number, () -> node.run(work));
    }

    String refused(int number, String statements) {
        return refusedNow(number, () -> node.execute(statements));
    }

    static String refusedNow(int number, Runnable work) {
        BrokerException refusal = catchThrowableOfType(BrokerException.class, work::run);
        assertThat(refusal).as("error %d", number).isNotNull();
        assertThat(refusal.number()).as(refusal.getMessage()).isEqualTo(number);
        return refusal.getMessage();
    }

    static Source dialogIn(String queue, UUID handle) {
        return new Source(queue, null, handle, null, true, false);
    }

    static Source groupIn(String queue, UUID group) {
        return new Source(queue, null, null, group, true, false);
    }

    List<String> labels(Answer<Request.Received> answer) {
        return answer.get().messages().stream().map(node::label).toList();
    }

    static String[] numbered(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }
}
