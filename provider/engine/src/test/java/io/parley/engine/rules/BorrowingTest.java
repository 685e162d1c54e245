package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Transactions that share the locks of a delivery. */
class BorrowingTest extends Rules {
    private final UUID elsewhere = new UUID(7, 7);
    private final Tx delivery = node.begin();

    private Tx borrower() {
        return new Tx(node, node.call(new Request.Begin(delivery.id(), false)), "parley", null);
    }

    @Test
    void anOpenTransactionCanBeginToBorrow() {
        UUID target = targetOf(open("m"));
        Tx reply = node.begin();
        reply.dialog("I", "T");
        delivery.receive("TQ");
        node.call(new Request.Borrow(reply.id(), delivery.id()));
        reply.send(target, "reply");
        reply.commit();
        assertThat(receive("IQ")).containsExactly("reply");
    }

    @Test
    void borrowersThatOutliveTheirLenderShareNothing() {
        open("m1", "m2");
        Tx first = borrower();
        Tx second = borrower();
        assertThat(first.receive(Tx.queue("TQ"), 1)).containsExactly("m1");
        delivery.commit();
        assertThat(second.receive("TQ")).isEmpty();
        assertThat(first.receive("TQ")).containsExactly("m2");
    }

    @Test
    void aBorrowersMoveLetsNoReaderOvertakeTheDelivery() {
        UUID target = targetOf(open("m1", "m2"));
        delivery.receive(Tx.queue("TQ"), 1);
        Tx work = borrower();
        work.move(target, elsewhere);
        work.commit();
        assertThat(receive("TQ")).isEmpty();
        delivery.commit();
        assertThat(receive("TQ")).containsExactly("m2");
    }

    @Test
    void aBorrowersRollbackAfterAnUncommittedMoveBlamesTheCommittedGroup() {
        node.execute("ALTER QUEUE TQ WITH POISON_MESSAGE_HANDLING (ACTION = PARK)");
        UUID target = targetOf(open("m"));
        delivery.move(target, elsewhere);
        Tx work = borrower();
        work.receive("TQ");
        work.rollback();
        node.restart();
        assertThat(node.call(new Request.ListFailingGroups("parley", 9)))
                .extracting(Request.FailingGroup::group)
                .containsExactly(groupOf(target));
    }

    @Test
    void aBorrowerCannotUseADialogThatItsLenderHasNotCommitted() {
        UUID dialog = delivery.dialog("I", "T");
        assertThat(refusedNow(Errors.ILLEGAL_STATE, () -> borrower().send(dialog, "m")))
                .contains("Commit that one first");
    }

    @Test
    void aHoldKeepsEveryGroupThatItsBorrowerLocked() {
        UUID group = groupOf(targetOf(open("m")));
        long hold = node.call(new Request.Begin(0, true));
        Tx work = new Tx(node, node.call(new Request.Begin(hold, false)), "parley", null);
        work.setState(group, "state");
        work.commit();
        assertThat(receive("TQ")).isEmpty();
        node.call(new Request.Rollback(hold, Request.Blame.UNSEEN));
        assertThat(receive("TQ")).containsExactly("m");
    }
}
