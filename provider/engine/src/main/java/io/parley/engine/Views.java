package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.log.Trouble;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Delivery.Status;
import io.parley.engine.port.EndpointView;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Answers questions about the state, taking no lock. */
final class Views {
    private final Core core;

    private record Found(Lane lane, Shelf shelf, Row row) {}

    Views(Core core) {
        this.core = core;
    }

    /** @param holder whether to show the uncommitted work of the transaction that holds its group */
    EndpointView of(Endpoint endpoint, boolean holder) {
        EndpointInfo info = endpoint.info;
        return new EndpointView(
                info.handle(),
                info.conversation(),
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

    Delivery of(Definition.Queue queue, Lane lane, Status status, Row row, boolean holder) {
        GroupInfo group = lane.group.info;
        EndpointView dialog = lane.endpoint == null ? null : of(lane.endpoint, holder);
        return new Delivery(
                queue.name(),
                status,
                row.order(),
                dialog != null ? dialog.group() : group.shared() ? null : group.id(),
                group.key(),
                dialog,
                row.sequence(),
                row.payload().type(),
                row.priority(),
                row.timeMillis(),
                row.deliveries(),
                row.payload().body(),
                group.deadLetterReason());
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
        String database = core.state.catalog.requireDatabase(request.database());
        return core.state.endpoints.values().stream()
                .filter(each -> !each.provisional && each.info.database().equals(database))
                .filter(each -> !request.waiting() || each.lane.size(Shelf.OUTBOUND) > 0)
                .limit(Math.max(0, request.max()))
                .map(each -> of(each, false))
                .toList();
    }

    List<Delivery> browse(Request.Browse request) {
        String database = core.state.catalog.requireDatabase(request.database());
        Definition.Queue queue = (Definition.Queue) core.state
                .catalog
                .require(database, Kind.QUEUE, request.queue(), Errors.OBJECT_NOT_FOUND)
                .definition();
        QueueState state = core.state.queue(database, Kind.QUEUE.key(queue.name()));
        int max = Math.max(0, request.max());
        TreeMap<Long, Found> oldest = new TreeMap<>();
        Stream.concat(
                        core.state.endpoints.values().stream().map(endpoint -> endpoint.lane),
                        core.state.groups.values().stream().flatMap(group -> Stream.ofNullable(group.plainLane)))
                .filter(lane -> lane.group.queue == state)
                .forEach(lane -> lane.shelves()
                        .forEach((shelf, rows) -> rows.stream()
                                .takeWhile(row -> shelf != Shelf.OUTBOUND
                                        && (oldest.size() < max || (max > 0 && row.order() < oldest.lastKey())))
                                .forEach(row -> {
                                    oldest.put(row.order(), new Found(lane, shelf, row));
                                    if (oldest.size() > max) {
                                        oldest.pollLastEntry();
                                    }
                                })));
        return oldest.values().stream()
                .map(found -> of(queue, found.lane, statusOf(found.shelf), found.row, false))
                .toList();
    }

    List<Request.FailingGroup> failingGroups(Request.ListFailingGroups request) {
        String database = core.state.catalog.requireDatabase(request.database());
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
                request.kind() == Kind.DATABASE ? Catalog.INSTANCE : database, request.kind(), Definition.class);
    }

    Request.Totals totals() {
        State state = core.state;
        return new Request.Totals(
                state.endpoints.size(),
                state.groups.size(),
                state.bodies.size(),
                core.transactions.count(),
                core.deadLetters.count());
    }

    private Request.FailingGroup failing(Group group) {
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

    private static Status statusOf(Shelf shelf) {
        return switch (shelf) {
            case RETAINED -> Status.RETAINED;
            case SENT -> Status.SENT;
            case EARLY -> Status.EARLY;
            default -> Status.READY;
        };
    }
}
