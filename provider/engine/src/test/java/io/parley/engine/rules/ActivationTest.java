package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.Caller;
import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ActivationTest extends Rules {
    private static final UUID MONITOR = new UUID(1, 1);

    /** A request for a task, under a hold of its own. */
    private record Reader(Tx hold, Answer<Request.Received> answer) {
        boolean started() {
            return answer.isDone();
        }
    }

    @Test
    void act1AQueueIsActivatedInternallyOrExternallyAndOnlyWhileEnabled() {
        activation("STATUS = ON, PROCEDURE_NAME = p, MAX_QUEUE_READERS = 1");
        refused(
                Errors.HAS_INTERNAL_ACTIVATION,
                "CREATE EVENT NOTIFICATION n ON QUEUE TQ FOR QUEUE_ACTIVATION TO SERVICE 'N', 'current database'");
        node.execute("CREATE EVENT NOTIFICATION n ON QUEUE IQ FOR QUEUE_ACTIVATION TO SERVICE 'N', 'current database'");
        refused(Errors.HAS_EXTERNAL_ACTIVATION, "ALTER QUEUE IQ WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = p)");

        open("a");
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF ALTER DATABASE parley SET DISABLE_BROKER");
        Reader reader = procedure("p");
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(reader.started()).isFalse();
        node.execute("ALTER DATABASE parley SET ENABLE_BROKER");
        assertThat(labels(reader.answer)).containsExactly("a");
    }

    @Test
    void act2And3AReaderStartsOnArrivalRollbackOrExitWithNoTimePassing() {
        activation("STATUS = ON, PROCEDURE_NAME = p, MAX_QUEUE_READERS = 1");
        Reader first = procedure("p");
        assertThat(first.started()).isFalse();
        open("a");
        assertThat(labels(first.answer)).containsExactly("a");

        Reader second = procedure("p");
        open("b");
        assertThat(second.started()).isFalse();
        first.hold.rollback();
        assertThat(labels(second.answer)).containsExactly("a");

        Reader third = procedure("p");
        second.hold.commit();
        assertThat(labels(third.answer)).containsExactly("b");
    }

    @Test
    void act4ReadersGrowWithTheGroupsUpToTheLimitWhoeverRunsThem() {
        activation("STATUS = ON, PROCEDURE_NAME = p, MAX_QUEUE_READERS = 3");
        open("a1", "a2", "a3");
        List<Reader> readers = List.of(procedure("p"), procedure("p"), bean(UUID.randomUUID(), 1, 1), procedure("p"));
        assertThat(readers).filteredOn(Reader::started).hasSize(1);

        List.of("b", "c", "d").forEach(this::open);
        assertThat(readers).filteredOn(Reader::started).hasSize(3);
    }

    @Test
    void act4WithoutALimitOnTheQueueEachMonitorHasItsOwn() {
        List.of("a", "b", "c", "d").forEach(this::open);

        assertThat(List.of(
                        bean(MONITOR, 2, 1), bean(MONITOR, 2, 1), bean(MONITOR, 2, 1), bean(UUID.randomUUID(), 1, 1)))
                .extracting(Reader::started)
                .containsExactly(true, true, false, true);
    }

    @Test
    void act6AReaderThatConsumesNothingStallsNothing() {
        activation("STATUS = ON, PROCEDURE_NAME = p, MAX_QUEUE_READERS = 1");
        open("a");
        node.call(new Request.Rollback(procedure("p").hold.id(), Request.Blame.UNSEEN));

        assertThat(labels(procedure("p").answer)).containsExactly("a");
    }

    @Test
    void act7AProcedureIsFoundByNameAndItsPermissionIsCheckedAtTheStart() {
        node.execute(
                "CREATE QUEUE Forms WITH ACTIVATION (PROCEDURE_NAME = parley.dbo.[Clerk], MAX_QUEUE_READERS = 2, EXECUTE AS 'nobody') CREATE LOGIN app WITH PASSWORD = 'x' GRANT SEND TO app");
        node.run(tx -> tx.sendPlain("Forms", null, "form"));
        assertThat(procedure("other").started()).isFalse();

        node.caller = node.login(1, "app");
        assertThat(procedure("clerk").answer.error()).isEqualTo(Errors.PERMISSION_DENIED);
        node.caller = Caller.LOCAL;
        assertThat(labels(procedure("CLERK").answer)).containsExactly("form");
        node.execute(
                "CREATE QUEUE Open WITH ACTIVATION (PROCEDURE_NAME = Clerk, MAX_QUEUE_READERS = 1, EXECUTE AS SELF) GRANT RECEIVE ON Open TO app");
        node.run(tx -> tx.sendPlain("Open", null, "allowed"));
        node.caller = node.login(1, "app");
        assertThat(labels(procedure("clerk").answer)).containsExactly("allowed");
        node.caller = Caller.LOCAL;
        refused(Errors.SYNTAX, "CREATE QUEUE Q WITH ACTIVATION (PROCEDURE_NAME = p)");
        refused(Errors.TEMPORARY_PROCEDURE, "ALTER QUEUE TQ WITH ACTIVATION (PROCEDURE_NAME = #p)");
        refused(Errors.OUT_OF_RANGE, "ALTER QUEUE TQ WITH ACTIVATION (MAX_QUEUE_READERS = 32768)");
    }

    @Test
    void act8ChangesSpareRunningTasksAndTakeEffectAtOnce() {
        List.of("a", "b", "c").forEach(this::open);
        activation("PROCEDURE_NAME = p, MAX_QUEUE_READERS = 1, EXECUTE AS SELF");
        Reader first = procedure("p");
        assertThat(first.started())
                .as("adding a procedure does not switch it on")
                .isFalse();
        activation("STATUS = ON");
        Reader second = bean(MONITOR, 9, 1);
        activation("STATUS = OFF, MAX_QUEUE_READERS = 5");
        first.hold.commit();
        assertThat(node.browse("TQ")).containsExactly("b", "c");
        assertThat(second.started()).isFalse();

        node.restart();
        Reader third = bean(MONITOR, 9, 1);
        assertThat(third.started()).isFalse();
        activation("DROP");
        assertThat(labels(third.answer)).containsExactly("b");
    }

    @Test
    void aRedeploymentKeepsAnOperatorsPause() {
        String file =
                "CREATE QUEUE Forms WITH ACTIVATION (PROCEDURE_NAME = p, MAX_QUEUE_READERS = %d, EXECUTE AS OWNER)";
        node.deploy(file.formatted(1));
        node.execute("ALTER QUEUE Forms WITH ACTIVATION (STATUS = OFF)");
        node.deploy(file.formatted(4));

        assertThat(definitions(Kind.QUEUE, Definition.Queue.class).get(2).activation())
                .isEqualTo(new Definition.Activation(false, "p", 4, "OWNER", null));
    }

    @Test
    void aFailedBatchComesAgainOneMessageAtATime() {
        open("1", "2", "3", "4", "5");
        bean(MONITOR, 1, 3).hold.rollback();

        List<List<String>> batches = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Reader reader = bean(MONITOR, 1, 3);
            batches.add(labels(reader.answer));
            reader.hold.commit();
        }
        assertThat(batches).containsExactly(List.of("1"), List.of("2"), List.of("3"), List.of("4", "5"));
    }

    private void activation(String options) {
        node.execute("ALTER QUEUE TQ WITH ACTIVATION (" + options + ")");
    }

    private Reader procedure(String name) {
        return ask(name, MONITOR, 1, 1);
    }

    private Reader bean(UUID monitor, int readers, int batch) {
        return ask(null, monitor, readers, batch);
    }

    private Reader ask(String procedure, UUID monitor, int readers, int batch) {
        Tx hold = new Tx(node, node.call(new Request.Begin(0, true)), "parley", null);
        return new Reader(
                hold,
                node.start(new Request.Activate(
                        hold.id(), "parley", Tx.queue("TQ"), procedure, monitor, readers, batch, Request.FOREVER)));
    }
}
