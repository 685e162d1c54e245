package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.Caller;
import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class JoinsTest extends Rules {
    private static final Join.Table TABLE = new Join.Table(null, "java:/Bank", "public", new UUID(1, 1));
    private static final Join.Marker MARKER = new Join.Marker(new UUID(2, 2), TABLE, "77");
    private static final Join.Xa XA = new Join.Xa("server", List.of("java:/Bank"));
    private static final String SOURCE = "CREATE EXTERNAL DATA SOURCE Bank WITH (LOCATION = 'jdbc:h2:mem:bank')";

    /** JNT-2: after prepare a rollback changes nothing, and recovery does not list the branch. */
    @Test
    void onlyTheMarkerDecides() {
        Branch branch = prepare(MARKER);
        node.call(new Request.XaRollback(branch));
        node.restart();
        assertThat(node.call(new Request.XaRecover())).isEmpty();
        assertThat(receive("TQ")).isEmpty();
        node.call(new JoinRequest.Probed(branch, true, null));
        assertThat(receive("TQ")).containsExactly("second");
        assertThat(node.call(new JoinRequest.GetVerdict(branch))).isEqualTo(Join.Verdict.COMMITTED);
    }

    /** JNT-2: a branch in doubt says what it waits for, and an operator's decision leaves nothing to forget. */
    @Test
    void anOperatorSeesTheReason() {
        Branch branch = prepare(MARKER);
        node.call(new JoinRequest.Stall(branch, "Session 77 is open."));
        assertThat(node.call(new OperatorRequest.ListInDoubt()).get(0).waitsFor())
                .contains("java:/Bank", "Session 77 is open.");
        node.call(new OperatorRequest.Decide(branch, true));
        assertThat(node.call(new OperatorRequest.ListInDoubt())).isEmpty();
        assertThat(node.call(new JoinRequest.GetLatest(TABLE.identity()))).isEmpty();
    }

    /** JNT-3: a committed branch keeps its group and its sends back until its data sources have committed. */
    @Test
    void anXaBranchWaitsForItsDatabases() {
        Branch branch = prepare(XA);
        node.call(new JoinRequest.Finish(branch));
        assertThat(node.call(new Request.XaRecover())).containsExactly(branch);
        node.call(new Request.XaCommit(branch, false));
        node.checkpoint();
        node.restart();
        assertThat(node.call(new Request.XaRecover())).isEmpty();
        assertThat(receive("TQ")).isEmpty();
        assertThat(receive("IQ")).isEmpty();
        refusedNow(Errors.XA_PROTOCOL, () -> node.call(new Request.XaRollback(branch)));
        refusedNow(Errors.XA_PROTOCOL, () -> node.call(new OperatorRequest.Decide(branch, false)));
        node.call(new JoinRequest.Finish(branch));
        assertThat(receive("TQ")).containsExactly("second");
        assertThat(receive("IQ")).containsExactly("reply");
    }

    /** JNT-6: a sweep spares the markers that are in doubt, and waits for the commits of the others. */
    @Test
    void aSweepRestsOnDurableCommits() {
        Branch branch = prepare(MARKER);
        assertThat(node.call(new JoinRequest.Sweep(TABLE.identity(), null)).inDoubt())
                .containsExactly(MARKER.id());
        node.submit(new Request.XaCommit(branch, false), any -> {});
        Answer<Join.Clearance> clearance = node.submit(new JoinRequest.Sweep(TABLE.identity(), null), any -> {});
        assertThat(clearance.isDone()).isFalse();
        node.sync();
        assertThat(clearance.get().inDoubt()).isEmpty();
    }

    /** JNT-7: joined commits stop for as long as their database is said to have lost history. */
    @Test
    void aHaltLastsWhileItIsRepeated() {
        node.call(new Request.XaCommit(prepare(MARKER), false));
        receive("TQ");
        node.call(new JoinRequest.Halt(TABLE.identity(), "It went back."));
        assertThat(node.call(new JoinRequest.ListHalts())).containsExactly("It went back.");
        Tx tx = node.begin();
        tx.sendPlain("Plain", "k", "m");
        JoinRequest.Prepare prepare = new JoinRequest.Prepare(tx.id(), null, MARKER);
        refusedNow(Errors.HISTORY_LOST, () -> node.call(prepare));
        world.pass(5000);
        assertThat(node.call(prepare)).isTrue();
    }

    /** JNT-8: a restored broker infers no rollback from a marker that its lost future swept. */
    @Test
    void aRestoredBrokerStaysInDoubt() {
        Branch branch = prepare(MARKER);
        Node restored = node.copy();
        node.call(new Request.XaCommit(branch, false));
        Join.Point lost =
                node.call(new JoinRequest.Sweep(TABLE.identity(), null)).point();
        restored.boot();
        Join.Point own =
                restored.call(new JoinRequest.Sweep(TABLE.identity(), lost)).point();
        restored.restart();
        restored.call(new JoinRequest.Probed(branch, false, own));
        assertThat(restored.call(new OperatorRequest.ListInDoubt()).get(0).waitsFor())
                .contains("restored");
    }

    /** JNT-8: a broker that only restarted does infer it. */
    @Test
    void aRestartedBrokerRollsBack() {
        Branch branch = prepare(MARKER);
        Join.Point swept =
                node.call(new JoinRequest.Sweep(TABLE.identity(), null)).point();
        node.restart();
        node.call(new JoinRequest.Probed(branch, false, swept));
        assertThat(receive("TQ")).containsExactly("first", "second");
    }

    /** JNT-10: a data source needs CONTROL SERVER, and stays while a branch waits for it. */
    @Test
    void aSourceIsTheServersBusiness() {
        node.execute("CREATE LOGIN app WITH PASSWORD = 'p' GRANT CONTROL TO app");
        node.caller = node.login(1, "app");
        refused(Errors.PERMISSION_DENIED, SOURCE);
        node.caller = Caller.LOCAL;
        node.execute(SOURCE);
        Branch branch =
                prepare(new Join.Marker(MARKER.id(), new Join.Table("parley", "Bank", "", TABLE.identity()), ""));
        refused(Errors.DATA_SOURCE, "DROP EXTERNAL DATA SOURCE bank");
        node.caller = node.login(1, "app");
        assertThat(node.call(new JoinRequest.ListDuties(true)).pending()).isEmpty();
        refusedNow(Errors.XA_UNKNOWN_BRANCH, () -> node.call(new JoinRequest.Probed(branch, false, null)));
    }

    /** JNT-11: a cluster writes the records of joined commits only once every node has read them. */
    @Test
    void anOldNodeHoldsNewRecordsBack() {
        world.readableFormat = 1;
        Node old = node("old");
        refusedNow(Errors.OLD_NODE, () -> old.execute(SOURCE));
        Tx tx = old.beginXa("aa");
        tx.sendPlain("Plain", "k", "m");
        refusedNow(Errors.OLD_NODE, () -> old.call(new JoinRequest.Prepare(0, tx.branch(), XA)));
        assertThat(old.call(new JoinRequest.Prepare(0, tx.branch(), new Join.Xa("server", List.of()))))
                .isTrue();
        assertThat(old.call(new JoinRequest.ListDuties(false)).pending()).isEmpty();
        old.readableFormat = 2;
        assertThat(old.call(new JoinRequest.RaiseFormat())).isTrue();
        old.readableFormat = 1;
        old.checkpoint();
        old.restart();
        old.execute(SOURCE);
    }

    /** Receives the first of two messages, replies and prepares. */
    private Branch prepare(Join join) {
        UUID target = targetOf(open("first", "second"));
        Tx tx = node.beginXa("01");
        assertThat(tx.receive(Tx.queue("TQ"), 1)).containsExactly("first");
        tx.send(target, "reply");
        assertThat(node.call(new JoinRequest.Prepare(0, tx.branch(), join))).isTrue();
        return tx.branch();
    }
}
