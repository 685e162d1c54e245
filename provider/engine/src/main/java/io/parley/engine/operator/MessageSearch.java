package io.parley.engine.operator;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.access.Subscribers;
import io.parley.engine.capacity.Quotas;
import io.parley.engine.dialog.Descriptions;
import io.parley.engine.inspect.MessageWalk;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.log.Trouble;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.protocol.Listing;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.OperatorRequest.Found;
import io.parley.protocol.OperatorRequest.Standing;
import io.parley.protocol.Origin;
import io.parley.protocol.Place;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds messages by their key, dialog, number or destination, and says how each stands. It takes no lock. */
public final class MessageSearch {
    private final State state;
    private final Turn turn;
    private final Subscribers subscribers;
    private final Access access;
    private final Quotas quotas;
    private final Descriptions descriptions;
    private final Places places;

    public MessageSearch(
            State state,
            Turn turn,
            Subscribers subscribers,
            Access access,
            Quotas quotas,
            Descriptions descriptions,
            Places places) {
        this.state = state;
        this.turn = turn;
        this.subscribers = subscribers;
        this.access = access;
        this.quotas = quotas;
        this.descriptions = descriptions;
        this.places = places;
    }

    public Listing.Page<Found> find(OperatorRequest.Find request) {
        String database = state.catalog.requireDatabase(request.database());
        String queue = request.from().equals(Place.TRANSMISSION) ? null : places.keyOf(database, request.from());
        if (queue == null) {
            access.requireDatabase(database);
        } else {
            access.browse(database, queue);
        }
        String name =
                queue == null ? "" : places.require(database, request.from()).name();
        Predicate<Origin> going = request.goingTo() == null ? null : goingTo(database, request.goingTo());
        return new MessageWalk<>(
                        state,
                        quotas,
                        database,
                        queue,
                        subqueue -> (request.key() == null || request.key().equals(subqueue.group.info.key()))
                                && (request.dialog() == null || isOf(request.dialog(), subqueue))
                                && (request.destination() == null
                                        || isFor(request.destination(), subqueue, queue == null))
                                && (going == null
                                        || (subqueue.group.info.origin() != null
                                                && going.test(subqueue.group.info.origin()))),
                        request.after(),
                        request.through(),
                        (subqueue, rowKind, row) -> new Found(
                                descriptions.of(name, subqueue, Descriptions.statusOf(rowKind), row, false),
                                standingOf(subqueue, rowKind, row),
                                row.payload().lengthBytes(),
                                row.payload().dueAtMillis(),
                                row.payload().expiresAtMillis(),
                                destinationOf(subqueue.group.info)))
                .next();
    }

    private Predicate<Origin> goingTo(String database, Place place) {
        if (place.sort() == Place.Sort.SERVICE) {
            return origin -> origin.dialog() != null && origin.dialog().to().equals(place.name());
        }
        String key = places.keyOf(database, place);
        places.require(database, place);
        return origin -> {
            Definition.Service service = origin.dialog() == null
                    ? null
                    : state.catalog.service(database, origin.dialog().to());
            return key.equals(origin.queue()) || (service != null && key.equals(Kind.QUEUE.key(service.queue())));
        };
    }

    private static boolean isFor(String name, Subqueue subqueue, boolean outbound) {
        Origin origin = subqueue.group.info.origin();
        return outbound
                ? name.equals(requireNonNull(subqueue.endpoint).info.farService())
                : origin != null
                        && (Kind.QUEUE.key(name).equals(origin.queue())
                                || (origin.dialog() != null
                                        && name.equals(origin.dialog().to())));
    }

    private static boolean isOf(UUID dialog, Subqueue subqueue) {
        Origin origin = subqueue.group.info.origin();
        return subqueue.endpoint == null
                ? origin != null && dialog.equals(origin.handle())
                : dialog.equals(subqueue.id) || dialog.equals(subqueue.endpoint.conversation());
    }

    private @Nullable String destinationOf(GroupInfo group) {
        Origin origin = group.origin();
        if (origin == null) {
            return null;
        } else if (origin.dialog() != null) {
            return "service '" + origin.dialog().to() + "'";
        }
        return origin.handle() == null
                ? subscribers.describe(group.database(), requireNonNull(origin.queue()))
                : "the initiator of dialog " + origin.handle();
    }

    private Standing standingOf(Subqueue subqueue, RowKind rowKind, Row row) {
        Trouble trouble = subqueue.group.trouble;
        if (!Subqueue.RECEIVABLE.contains(rowKind)) {
            return Standing.valueOf(rowKind.name());
        } else if (trouble != null && trouble.order() == row.order()) {
            return trouble.parked() ? Standing.PARKED : Standing.FAILING;
        } else if (requireNonNull(subqueue.rows(rowKind)).isClaimed(row.order())) {
            return Standing.IN_USE;
        } else if (row.payload().dueAtMillis() > turn.nowMillis) {
            return Standing.DELAYED;
        }
        if (trouble != null && !subqueue.group.info.shared()) {
            return Standing.BLOCKED;
        }
        Definition.Queue queue = state.queueOf(subqueue.group);
        return queue != null && !queue.enabled()
                ? Standing.DISABLED
                : state.isPaused(subqueue.group.queue) ? Standing.PAUSED : Standing.READY;
    }
}
