package io.parley.engine.group;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.Quotas;
import io.parley.engine.capacity.Shares;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.table.UsageAccount;
import io.parley.engine.table.Weights;
import io.parley.engine.turn.Agenda;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Names;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a transaction see its own uncommitted work. To <i>stage</i> an operation is to change the structures in memory,
 * under the transaction's locks, in ways that no record or snapshot shows. These changes are undone before the
 * transaction commits, prepares or rolls back.
 */
public final class Staging {

    private final State state;
    private final Agenda agenda;
    private final Shares shares;
    private final Locks locks;
    private final Quotas quotas;

    /** The uncommitted definitions of the catalog lock's latest holder. */
    public @Nullable Catalog layer;

    public Staging(State state, Agenda agenda, Shares shares, Locks locks, Quotas quotas) {
        this.state = state;
        this.agenda = agenda;
        this.shares = shares;
        this.locks = locks;
        this.quotas = quotas;
    }

    public void stage(Transaction transaction, Operation operation) {
        long body = operation.body();
        state.bodies.retain(body);
        Runnable uncharge = charge(transaction, operation);
        locks.working(transaction);
        Runnable unmark = mark(transaction, operation);
        Runnable uncount = count(operation);
        transaction.receipts += operation instanceof Operation.Consume ? 1 : 0;
        transaction.operations.add(operation);

        transaction.undo.add(() -> {
            unmark.run();
            uncount.run();
            uncharge.run();
            state.bodies.release(body);
        });
    }

    /** Makes the first receives of one transaction another's, as they are. */
    public void hand(Transaction from, int count, Transaction to) {
        locks.working(to);
        to.operations.addAll(from.operations.subList(0, count));
        to.undo.addAll(from.undo.subList(0, count));
        from.operations.subList(0, count).clear();
        from.undo.subList(0, count).clear();
        to.receipts += count;
        from.receipts -= count;
    }

    /** Counts the heap that an operation takes, and what its commit will add. */
    private Runnable charge(Transaction transaction, Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Subqueue subqueue = state.subqueue(consume.subqueue());
            QueueState queue = subqueue == null ? new QueueState() : subqueue.group.queue;
            shares.receipts++;
            queue.receipts++;
            return () -> {
                shares.receipts--;
                queue.receipts--;
            };
        } else if (operation instanceof Operation.Enqueue enqueue) {
            GroupInfo group = enqueue.group();
            boolean creates = !state.groups.containsKey(group.id()) && transaction.newGroups.add(group.id());
            return charge(
                    shares.ofQueue(group.database(), group.queue()),
                    creates ? Weights.GROUP + Weights.textOf(group) : 0,
                    enqueue.payload().lengthBytes());
        } else if (operation instanceof Operation.SendManaged send) {
            SendOrder sendOrder = state.sendOrder(send.sendOrder());
            return charge(
                    shares.ofService(send.database(), send.dialog().to()),
                    !sendOrder.hasDialog() && sendOrder.staged == 0 ? 2 * Weights.sideOf(send.key()) : 0,
                    send.payload().lengthBytes());
        } else if (operation instanceof Operation.Open open) {
            return charge(shares.of(open.endpoint()), Weights.sideOf(null), 0);
        } else if (operation instanceof Operation.Send send && state.endpoints.containsKey(send.handle())) {
            return charge(
                    shares.of(requireNonNull(state.endpoints.get(send.handle())).info),
                    0,
                    send.payload().lengthBytes());
        }
        state.stagedBytes += Weights.OPERATION;
        return () -> state.stagedBytes -= Weights.OPERATION;
    }

    private Runnable charge(UsageAccount account, long futureBytes, int lengthBytes) {
        long heapBytes = Weights.OPERATION + futureBytes;
        account.add(heapBytes, lengthBytes);
        state.stagedBytes += heapBytes;
        return () -> {
            account.add(-heapBytes, -lengthBytes);
            state.stagedBytes -= heapBytes;
        };
    }

    private Runnable count(Operation operation) {
        if (operation instanceof Operation.Enqueue enqueue
                && !Names.isHidden(enqueue.group().queue())) {
            return Quotas.stage(
                    state.queue(enqueue.group().database(), enqueue.group().queue()).tally,
                    enqueue.payload().lengthBytes());
        } else if (operation instanceof Operation.Send send) {
            return Quotas.stage(
                    quotas.outboundOf(send.database()), send.payload().lengthBytes());
        }
        return operation instanceof Operation.SendManaged send
                ? Quotas.stage(
                        quotas.outboundOf(send.database()), send.payload().lengthBytes())
                : () -> {};
    }

    private Runnable mark(Transaction transaction, Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Subqueue subqueue = state.subqueue(consume.subqueue());
            return subqueue == null
                    ? () -> {}
                    : toggle(subqueue, on -> subqueue.claim(consume.rowKind(), consume.order(), on));
        } else if (operation instanceof Operation.Send send) {
            return inSendOrder(send.sendOrder(), send.handle());
        } else if (operation instanceof Operation.SendManaged send) {
            return inSendOrder(send.sendOrder(), send.handle());
        } else if (operation instanceof Operation.Piece piece) {
            transaction.uploads.put(piece.body(), piece.lengthBytes());
            return () -> transaction.uploads.remove(piece.body());
        } else if (operation instanceof Operation.Open open) {
            return open(open, transaction);
        } else if (operation instanceof Operation.End end) {
            return toggle(end.handle(), (endpoint, on) -> endpoint.stagedEnds += on ? 1 : -1);
        } else if (operation instanceof Operation.Dismiss dismiss) {
            return toggle(dismiss.handle(), (endpoint, on) -> endpoint.subqueue.dismissed = on);
        } else if (operation instanceof Operation.StartTimer timer) {
            return toggle(timer.handle(), (endpoint, on) -> endpoint.stagedTimers += on ? 1 : -1);
        } else if (operation instanceof Operation.Move move) {
            return move(move, transaction);
        } else if (operation instanceof Operation.SetState set) {
            Group group = state.group(set.group());
            long before = group.stagedStateBody;
            group.stagedStateBody = set.body();
            return () -> group.stagedStateBody = before;
        } else if (operation instanceof Operation.Define define) {
            Entry entry = define.entry();
            return layer(transaction)
                    .set(
                            entry.database(),
                            entry.definition().kind(),
                            entry.definition().name(),
                            entry);
        } else if (operation instanceof Operation.Drop drop) {
            return layer(transaction).set(drop.database(), drop.kind(), drop.name(), null);
        }
        return () -> {};
    }

    Catalog layer(Transaction transaction) {
        locks.pin(locks.catalog, transaction);
        if (transaction.layer == null) {
            transaction.layer = new Catalog(state.catalog);
        }
        this.layer = transaction.layer;
        return transaction.layer;
    }

    private Runnable inSendOrder(UUID id, UUID handle) {
        SendOrder sendOrder = state.sendOrder(id);
        sendOrder.staged++;
        return () -> {
            sendOrder.staged--;
            state.dropIfUnused(sendOrder);
            Endpoint endpoint = state.endpoint(handle);
            if (endpoint != null) {
                agenda.touch(endpoint);
            }
            for (SendOrder.Sender sender : sendOrder.senders) {
                if (sender.dialog != null) {
                    agenda.touch(sender.dialog);
                }
            }
        };
    }

    private Runnable open(Operation.Open open, Transaction transaction) {
        Endpoint endpoint = new Endpoint(open.endpoint(), state.group(open.group()), state.typeNames);
        endpoint.provisional = true;
        endpoint.placedBy = transaction;
        state.endpoints.put(endpoint.handle(), endpoint);
        return () -> {
            state.endpoints.remove(endpoint.handle());
            agenda.touch(endpoint.subqueue.group);
        };
    }

    private Runnable move(Operation.Move move, Transaction transaction) {
        Endpoint endpoint = state.endpoints.get(move.handle());
        if (endpoint == null) {
            return () -> {};
        }
        Group from = endpoint.subqueue.group;
        Group to = state.group(move.group());
        Transaction before = endpoint.placedBy;
        return toggle(endpoint.subqueue, on -> {
            endpoint.subqueue.moveTo(on ? to : from);
            endpoint.placedBy = on ? transaction : before;
        });
    }

    private Runnable toggle(UUID handle, BiConsumer<Endpoint, Boolean> mark) {
        Endpoint endpoint = state.endpoints.get(handle);
        return endpoint == null ? () -> {} : toggle(endpoint.subqueue, on -> mark.accept(endpoint, on));
    }

    private Runnable toggle(Subqueue subqueue, Consumer<Boolean> mark) {
        mark.accept(true);
        agenda.touch(subqueue);
        return () -> {
            mark.accept(false);
            agenda.touch(subqueue);
        };
    }
}
