package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Tx;
import io.parley.engine.simulation.World;
import io.parley.protocol.Branch;
import io.parley.protocol.InDoubt;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeuristicsTest extends Rules {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOperatorsDecisionFreesTheGroupAndIsReportedUntilForgotten(boolean commit) {
        open("first", "second");
        Tx tx = node.beginXa("aa");
        tx.receive(Tx.queue("TQ"), 1);
        tx.sendPlain("Out", "key", "result");
        Branch branch = tx.prepare().branch();
        node.restart();
        assertThat(node.call(new OperatorRequest.ListInDoubt()))
                .containsExactly(new InDoubt(branch, World.START_MILLIS, null, null, 1, 1, List.of("tq", "out"), null));
        refusedNow(Errors.XA_PROTOCOL, () -> node.call(new Request.XaForget(branch)));

        node.call(new OperatorRequest.Decide(branch, commit));
        node.checkpoint();
        node.restart();
        assertThat(receive("TQ")).isEqualTo(commit ? List.of("second") : List.of("first", "second"));
        assertThat(receive("Out")).hasSize(commit ? 1 : 0);
        assertThat(node.call(new Request.XaRecover())).containsExactly(branch);
        for (Request<?> request : List.of(
                new Request.XaCommit(branch, false),
                new Request.XaRollback(branch),
                new OperatorRequest.Decide(branch, !commit))) {
            refusedNow(commit ? Errors.HEURISTIC_COMMIT : Errors.HEURISTIC_ROLLBACK, () -> node.call(request));
        }

        node.call(new Request.XaForget(branch));
        node.restart();
        assertThat(node.call(new Request.XaRecover())).isEmpty();
        refusedNow(Errors.XA_UNKNOWN_BRANCH, () -> node.call(new Request.XaForget(branch)));
    }

    @Test
    void onlyAnOperatorDecidesAndOnlyWhatIsPrepared() {
        node.execute("CREATE LOGIN app WITH PASSWORD = 'x' GRANT CONTROL TO app");
        Tx open = node.beginXa("aa");
        refusedNow(Errors.XA_UNKNOWN_BRANCH, () -> node.call(new OperatorRequest.Decide(open.branch(), true)));

        node.caller = node.login(1, "app");
        refusedNow(Errors.PERMISSION_DENIED, () -> node.call(new OperatorRequest.Decide(open.branch(), true)));
        refusedNow(Errors.PERMISSION_DENIED, () -> node.call(new OperatorRequest.ListInDoubt()));
    }
}
