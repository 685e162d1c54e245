package io.parley.engine;

import io.parley.engine.host.Caller;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Invariant;
import io.parley.engine.transaction.Transactions;
import io.parley.engine.turn.RecordBuffer;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;

/** Runs a request, and holds its answer until the records that it rests on are durable. */
final class RequestRunner {
    private final State state;
    private final Turn turn;
    private final RecordBuffer records;
    private final Waiters waiters;
    private final Transactions transactions;
    private final Requests requests;

    RequestRunner(
            State state,
            Turn turn,
            RecordBuffer records,
            Waiters waiters,
            Transactions transactions,
            Requests requests) {
        this.state = state;
        this.turn = turn;
        this.records = records;
        this.waiters = waiters;
        this.transactions = transactions;
        this.requests = requests;
    }

    void run(Waiter<?> waiter) {
        waiter.unwatch();
        long outcomeStamp = records.lastOutcomeStamp();
        turn.caller = waiter.caller;
        try {
            Object result = requests.handle(waiter);
            if (records.lastOutcomeStamp() != outcomeStamp
                    || waiter.request instanceof Request.Query
                    || waiter.request instanceof Request.Joining
                    || waiter.request instanceof Request.Operating) {
                waiter.restOn(state.stamp);
            } else {
                waiter.restsOn = Math.min(waiter.restsOn, outcomeStamp);
            }
            answer(waiter, () -> waiter.succeed(result));
        } catch (BrokerException refusal) {
            if (waiter.request instanceof Request.Work<?> work) {
                transactions.refused(work.transaction(), refusal, work instanceof Request.Send send && send.ahead());
            }
            // A refusal may reveal any part of the state, so it waits until every record so far is durable.
            waiter.restOn(state.stamp);
            answer(waiter, () -> waiter.fail(refusal));
        } catch (Waiter.Suspended suspended) {
            waiters.keep(waiter);
        } finally {
            turn.caller = Caller.LOCAL;
        }
    }

    private void answer(Waiter<?> waiter, Runnable answer) {
        Invariant.check(!waiter.answered, "a request is answered once");
        waiter.answered = true;
        waiter.unwatch();
        if (waiter.timeout != null) {
            waiter.timeout.cancel();
        }
        records.after(waiter.restsOn, answer);
    }
}
