package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.log.Trouble;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Delivery.Status;
import io.parley.engine.port.EndpointView;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Answers questions about the state, taking no lock. */
final class Queries {
    private final Core core;

    private record Found(Lane lane, Shelf shelf, Row row) {}

    Queries(Core core) {
        this.core = core;
    }

    /** @param holder whether to show the uncommitted work of the transaction that holds its group */
    EndpointView of(Endpoint endpoint, boolean holder) {
        EndpointInfo info = endpoint.info;
        return new EndpointView(
                info.handle(),
                endpoint.conversation(),
                info.initiator(),
                holder ? endpoint.lane.group.id : info.group(),
                info.service(),
                info.farService(),
                info.farBroker(),
                info.contract(),
                holder ? core.conversations.stateOf(endpoint) : endpoint.state(),
                info.priority(),
                info.expiresAtMillis(),
                endpoint.progress.timerAtMillis(),
                endpoint.lane.size(Shelf.OUTBOUND),
                core.transmitter.status(endpoint));
    }

    Delivery of(String queue, Lane lane, Status status, Row row, boolean holder) {
        GroupInfo group = lane.group.info;
        EndpointView dialog = lane.endpoint == null ? null : of(lane.endpoint, holder);
        return new Delivery(
                queue,
                status,
                row.order(),
                dialog != null ? dialog.group() : group.shared() ? null : group.id(),
                group.key(),
                dialog,
                row.sequence(),
                row.payload().type(),
                row.priority(),
                row.timeMillis(),
                Math.max(row.deliveries(), row.order() <= lane.group.queue.doubtful ? 1 : 0),
                group.deadLetterReason(),
                lane.id,
                core.state.bodies.pieces(row.payload().body()),
                null);
    }

    EndpointView describe(Request.Describe request) {
        Transaction transaction = core.transactions.find(request.transaction());
        String database = Kind.DATABASE.key(request.database());
        Endpoint endpoint = core.conversations.require(request.handle(), database);
        boolean holder = transaction != null && endpoint.lane.group.owner == transaction.owner;
        if (endpoint.provisional && !holder) {
            throw Conversations.notFound(request.handle(), database);
        }
        return of(endpoint, holder);
    }

    List<EndpointView> endpoints(Request.ListEndpoints request) {
        String database = controlled(request.database());
        return core.state.endpoints.values().stream()
                .filter(each -> !each.provisional && each.info.database().equals(database))
                .filter(each -> !request.waiting() || each.lane.size(Shelf.OUTBOUND) > 0)
                .limit(Math.max(0, request.max()))
                .map(each -> of(each, false))
                .toList();
    }

    List<Delivery> browse(Request.Browse request) {
        String database = core.state.catalog.requireDatabase(request.database());
        core.access.browse(database, request.queue());
        Definition.Queue queue = (Definition.Queue) core.state
                .catalog
                .require(database, Kind.QUEUE, request.queue(), Errors.OBJECT_NOT_FOUND)
                .definition();
        String key = Kind.QUEUE.key(queue.name());
        QueueState state = core.state.queue(database, key);
        Stream<Lane> dialogs = Definer.serviceOn(core.state.catalog, database, key) == null
                ? Stream.empty()
                : core.state.endpoints.values().stream()
                        .map(endpoint -> endpoint.lane)
                        .filter(lane -> lane.group.queue == state);
        int max = Math.max(0, request.max());
        TreeMap<Long, Found> oldest = new TreeMap<>();
        Stream.concat(dialogs, state.plainGroups.stream().map(group -> requireNonNull(group.plainLane)))
                .forEach(lane -> lane.shelves()
                        .forEach((shelf, rows) -> rows.after(request.afterOrder())
                                .takeWhile(
                                        row -> (request.receivable() ? shelf == Shelf.READY : shelf != Shelf.OUTBOUND)
                                                && (oldest.size() < max || (max > 0 && row.order() < oldest.lastKey())))
                                .filter(row -> !request.receivable() || isReceivable(row.payload()))
                                .forEach(row -> {
                                    oldest.put(row.order(), new Found(lane, shelf, row));
                                    if (oldest.size() > max) {
                                        oldest.pollLastEntry();
                                    }
                                })));
        return oldest.values().stream()
                .map(found -> of(queue.name(), found.lane, statusOf(found.shelf), found.row, false))
                .toList();
    }

    List<Long> locate(Request.Locate request) {
        Lane lane = core.state.lane(request.lane());
        if (lane != null && lane.group.info.database().equals(Kind.DATABASE.key(request.database()))) {
            if (lane.endpoint == null || core.access.mayBrowse(lane.group.info.database(), lane.group.info.queue())) {
                core.access.browse(lane.group.info.database(), lane.group.info.queue());
            } else {
                core.access.dialog(lane.endpoint);
            }
            for (Shelf shelf : lane.shelves().keySet()) {
                Row row = shelf == Shelf.OUTBOUND ? null : lane.find(shelf, request.order());
                if (row != null) {
                    return core.state.bodies.pieces(row.payload().body());
                }
            }
        }
        throw new BrokerException(Errors.MESSAGE_GONE, "The message was removed while it was being read.");
    }

    List<Entry> login(Request.FindLogin request) {
        return Stream.ofNullable(core.state.catalog.entry(Catalog.INSTANCE, Kind.LOGIN, request.name()))
                .toList();
    }

    List<Request.FailingGroup> failingGroups(Request.ListFailingGroups request) {
        String database = controlled(request.database());
        return core.state.troubled.stream()
                .filter(group -> group.info.database().equals(database))
                .limit(Math.max(0, request.max()))
                .map(this::failing)
                .toList();
    }

    List<Definition> definitions(Request.ListDefinitions request) {
        Transaction transaction = core.transactions.find(request.transaction());
        Catalog catalog = transaction == null ? core.state.catalog : transaction.catalog(core.state);
        String database = catalog.requireDatabase(request.database());
        return catalog.all(
                request.kind().isOfInstance() ? Catalog.INSTANCE : database, request.kind(), Definition.class);
    }

    Request.Totals totals() {
        core.access.requireServer();
        State state = core.state;
        return new Request.Totals(
                state.endpoints.size(),
                state.groups.size(),
                state.bodies.size(),
                core.transactions.count(),
                core.deadLetters.count());
    }

    Request.FailingGroup failing(Group group) {
        Trouble trouble = requireNonNull(group.trouble);
        Definition.Queue queue = core.state.queueOf(group);
        return new Request.FailingGroup(
                group.id,
                queue == null ? group.info.queue() : queue.name(),
                group.info.key(),
                trouble.failures(),
                trouble.parked(),
                trouble.cause());
    }

    static Status statusOf(Shelf shelf) {
        return switch (shelf) {
            case RETAINED -> Status.RETAINED;
            case SENT -> Status.SENT;
            case EARLY -> Status.EARLY;
            default -> Status.READY;
        };
    }

    private boolean isReceivable(Payload payload) {
        return payload.dueAtMillis() <= core.nowMillis
                && !payload.isExpiredAt(core.nowMillis)
                && !payload.type().equals(BuiltIns.END_DIALOG);
    }

    private String controlled(String name) {
        String database = core.state.catalog.requireDatabase(name);
        core.access.requireDatabase(database);
        return database;
    }
}
