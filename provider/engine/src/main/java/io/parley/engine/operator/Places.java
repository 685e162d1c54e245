package io.parley.engine.operator;

import io.parley.engine.access.Subscribers;
import io.parley.engine.state.State;
import io.parley.protocol.Place;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.List;

/** Finds the queue that an operator means. */
public final class Places {
    private final State state;
    private final Subscribers subscribers;

    public Places(State state, Subscribers subscribers) {
        this.state = state;
        this.subscribers = subscribers;
    }

    /** The key of a queue, or of a subscription's. It need not exist, so that permissions can be checked first. */
    String keyOf(String database, Place place) {
        if (place.sort() == Place.Sort.QUEUE) {
            return Kind.QUEUE.key(place.name());
        } else if (place.sort() != Place.Sort.SUBSCRIPTION) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "That cannot be done with " + place + ". Name a queue or a subscription.");
        }
        List<Definition.Subscription> named = subscribers.of(database, place.topic()).stream()
                .map(each -> each.definition)
                .filter(each -> place.name().equals(each.label()))
                .toList();
        if (named.size() != 1) {
            throw new BrokerException(
                    Errors.OBJECT_NOT_FOUND,
                    named.isEmpty()
                            ? "There is no " + place + ". See sys.subscriptions."
                            : "Several clients have a " + place
                                    + ". Name the queue_name of one from sys.subscriptions, as a queue.");
        }
        DialogSpec dialog = named.get(0).dialog();
        if (dialog != null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The " + place + " sends to service '" + dialog.to()
                            + "', and holds nothing. Name that service's queue, or the transmission queue.");
        }
        return named.get(0).name();
    }

    Definition.Queue require(String database, Place place) {
        String name = place.sort() == Place.Sort.QUEUE ? place.name() : keyOf(database, place);
        return (Definition.Queue) state.catalog
                .require(database, Kind.QUEUE, name, Errors.OBJECT_NOT_FOUND)
                .definition();
    }

    String describe(String database, String key) {
        return subscribers.describe(database, key);
    }
}
