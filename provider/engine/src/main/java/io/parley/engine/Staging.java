package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Names;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Lets a transaction see its own work. Under its locks, an operation marks the live structures in ways that no record
 * or snapshot shows; the marks are taken back before it commits, prepares or rolls back.
 */
final class Staging {

    private final Core core;

    Staging(Core core) {
        this.core = core;
    }

    void stage(Transaction transaction, Operation operation) {
        long body = operation.body();
        core.state.bodies.retain(body);
        Runnable uncharge = charge(transaction, operation);
        core.holders.working(transaction);
        Runnable unmark = mark(transaction, operation);
        Runnable uncount = count(operation);
        transaction.operations.add(operation);

        transaction.undo.add(() -> {
            unmark.run();
            uncount.run();
            uncharge.run();
            core.state.bodies.release(body);
        });
    }

    /** Counts the heap that an operation takes, and what its commit will add. */
    private Runnable charge(Transaction transaction, Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Lane lane = core.state.lane(consume.lane());
            QueueState queue = lane == null ? new QueueState() : lane.group.queue;
            transaction.receipts++;
            core.shares.receipts++;
            queue.receipts++;
            return () -> {
                transaction.receipts--;
                core.shares.receipts--;
                queue.receipts--;
            };
        } else if (operation instanceof Operation.Enqueue enqueue) {
            GroupInfo group = enqueue.group();
            boolean creates = !core.state.groups.containsKey(group.id()) && transaction.newGroups.add(group.id());
            return charge(
                    core.shares.ofQueue(group.database(), group.queue()),
                    creates ? Weights.GROUP + Weights.textOf(group) : 0,
                    enqueue.payload().lengthBytes());
        } else if (operation instanceof Operation.SendManaged send) {
            Line line = core.state.line(send.line());
            return charge(
                    core.shares.ofService(send.database(), send.dialog().to()),
                    !line.hasDialog() && line.staged == 0 ? 2 * Weights.sideOf(send.key()) : 0,
                    send.payload().lengthBytes());
        } else if (operation instanceof Operation.Open open) {
            return charge(core.shares.of(open.endpoint()), Weights.sideOf(null), 0);
        } else if (operation instanceof Operation.Send send && core.state.endpoints.containsKey(send.handle())) {
            return charge(
                    core.shares.of(requireNonNull(core.state.endpoints.get(send.handle())).info),
                    0,
                    send.payload().lengthBytes());
        }
        core.state.stagedBytes += Weights.OPERATION;
        return () -> core.state.stagedBytes -= Weights.OPERATION;
    }

    private Runnable charge(Account account, long futureBytes, int lengthBytes) {
        long heapBytes = Weights.OPERATION + futureBytes;
        account.add(heapBytes, lengthBytes);
        core.state.stagedBytes += heapBytes;
        return () -> {
            account.add(-heapBytes, -lengthBytes);
            core.state.stagedBytes -= heapBytes;
        };
    }

    private Runnable count(Operation operation) {
        if (operation instanceof Operation.Enqueue enqueue
                && !Names.isHidden(enqueue.group().queue())) {
            return Quotas.stage(
                    core.state.queue(enqueue.group().database(), enqueue.group().queue()).tally,
                    enqueue.payload().lengthBytes());
        } else if (operation instanceof Operation.Send send) {
            return Quotas.stage(
                    core.quotas.outboundOf(send.database()), send.payload().lengthBytes());
        }
        return operation instanceof Operation.SendManaged send
                ? Quotas.stage(
                        core.quotas.outboundOf(send.database()), send.payload().lengthBytes())
                : () -> {};
    }

    private Runnable mark(Transaction transaction, Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Lane lane = core.state.lane(consume.lane());
            return lane == null ? () -> {} : toggle(lane, on -> lane.claim(consume.shelf(), consume.order(), on));
        } else if (operation instanceof Operation.Send send) {
            return inLine(send.line(), send.handle());
        } else if (operation instanceof Operation.SendManaged send) {
            return inLine(send.line(), send.handle());
        } else if (operation instanceof Operation.Piece piece) {
            transaction.uploads.put(piece.body(), piece.lengthBytes());
            return () -> transaction.uploads.remove(piece.body());
        } else if (operation instanceof Operation.Open open) {
            return open(open, transaction);
        } else if (operation instanceof Operation.End end) {
            return toggle(end.handle(), (endpoint, on) -> endpoint.stagedEnds += on ? 1 : -1);
        } else if (operation instanceof Operation.Dismiss dismiss) {
            return toggle(dismiss.handle(), (endpoint, on) -> endpoint.lane.dismissed = on);
        } else if (operation instanceof Operation.StartTimer timer) {
            return toggle(timer.handle(), (endpoint, on) -> endpoint.stagedTimers += on ? 1 : -1);
        } else if (operation instanceof Operation.Move move) {
            return move(move, transaction);
        } else if (operation instanceof Operation.SetState set) {
            Group group = core.state.group(set.group());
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

    private Catalog layer(Transaction transaction) {
        core.locks.pin(core.locks.catalog, transaction);
        if (transaction.layer == null) {
            transaction.layer = new Catalog(core.state.catalog);
        }
        core.definer.layer = transaction.layer;
        return transaction.layer;
    }

    private Runnable inLine(UUID id, UUID handle) {
        Line line = core.state.line(id);
        line.staged++;
        return () -> {
            line.staged--;
            core.state.dropIfUnused(line);
            Endpoint endpoint = core.state.endpoint(handle);
            if (endpoint != null) {
                core.agenda.touch(endpoint);
            }
            for (Line.Lead lead : line.leads) {
                if (lead.dialog != null) {
                    core.agenda.touch(lead.dialog);
                }
            }
        };
    }

    private Runnable open(Operation.Open open, Transaction transaction) {
        Endpoint endpoint = new Endpoint(open.endpoint(), core.state.group(open.group()), core.state.typeNames);
        endpoint.provisional = true;
        endpoint.placedBy = transaction;
        core.state.endpoints.put(endpoint.handle(), endpoint);
        return () -> {
            core.state.endpoints.remove(endpoint.handle());
            core.agenda.touch(endpoint.lane.group);
        };
    }

    private Runnable move(Operation.Move move, Transaction transaction) {
        Endpoint endpoint = core.state.endpoints.get(move.handle());
        if (endpoint == null) {
            return () -> {};
        }
        Group from = endpoint.lane.group;
        Group to = core.state.group(move.group());
        Transaction before = endpoint.placedBy;
        return toggle(endpoint.lane, on -> {
            endpoint.lane.moveTo(on ? to : from);
            endpoint.placedBy = on ? transaction : before;
        });
    }

    private Runnable toggle(UUID handle, BiConsumer<Endpoint, Boolean> mark) {
        Endpoint endpoint = core.state.endpoints.get(handle);
        return endpoint == null ? () -> {} : toggle(endpoint.lane, on -> mark.accept(endpoint, on));
    }

    private Runnable toggle(Lane lane, Consumer<Boolean> mark) {
        mark.accept(true);
        core.agenda.touch(lane);
        return () -> {
            mark.accept(false);
            core.agenda.touch(lane);
        };
    }
}
