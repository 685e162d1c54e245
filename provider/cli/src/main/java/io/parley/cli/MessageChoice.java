package io.parley.cli;

import io.parley.protocol.Place;
import io.parley.protocol.catalog.Quoting;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which messages a command means, or where it puts them. */
final class MessageChoice {
    @Option(
            names = {"-d", "--database"},
            paramLabel = "DATABASE",
            description = "parley by default.")
    @Nullable
    String database;

    @Option(names = "--queue", paramLabel = "NAME", description = "A queue.")
    private @Nullable String queue;

    @Option(names = "--topic", paramLabel = "NAME", description = "Or a topic to send to, or that of a subscription.")
    private @Nullable String topic;

    @Option(names = "--subscription", paramLabel = "NAME", description = "Or a subscription of that topic.")
    private @Nullable String subscription;

    @Option(names = "--service", paramLabel = "NAME", description = "Or a service to send to.")
    private @Nullable String service;

    @Option(names = "--transmission", description = "Or the transmission queue.")
    private boolean transmission;

    @Option(names = "--key", paramLabel = "KEY", description = "Only the messages with this key. For send, the key.")
    @Nullable
    String key;

    @Option(names = "--selector", paramLabel = "SELECTOR", description = "Only those that match this JMS selector.")
    private @Nullable String selector;

    @Option(names = "--dialog", paramLabel = "ID", description = "Only those of this handle or conversation id.")
    private @Nullable UUID dialog;

    @Option(
            names = "--destination",
            paramLabel = "NAME",
            description = "Only the dead letters or outbound messages for this queue or service.")
    private @Nullable String destination;

    @Option(names = "--through", paramLabel = "NUMBER", description = "Only those up to this number.")
    @Nullable
    Long through;

    @Option(names = "--message", paramLabel = "NUMBER", description = "Only the one with this number.")
    private @Nullable Long message;

    @Option(
            names = "--after",
            paramLabel = "NUMBER",
            description = "Only those after this number. For import, after this line.")
    @Nullable
    Long after;

    @Option(names = "--limit", paramLabel = "COUNT", description = "Only the first so many. For list, 100 by default.")
    @Nullable
    Long limit;

    /** Null if none is given. */
    @Nullable
    Place place() {
        List<Place> given = Stream.of(
                        queue == null ? null : Place.of(Place.Sort.QUEUE, queue),
                        service == null ? null : Place.of(Place.Sort.SERVICE, service),
                        topic == null
                                ? null
                                : subscription == null
                                        ? Place.of(Place.Sort.TOPIC, topic)
                                        : new Place(Place.Sort.SUBSCRIPTION, subscription, topic),
                        transmission ? Place.TRANSMISSION : null)
                .filter(Objects::nonNull)
                .toList();
        if (given.size() > 1 || (subscription != null && topic == null)) {
            throw oneOnly();
        }
        return given.isEmpty() ? null : given.get(0);
    }

    Place requirePlace() {
        Place place = place();
        if (place == null) {
            throw oneOnly();
        }
        return place;
    }

    /** Whether it narrows the choice by anything but a key, or where it begins. */
    boolean narrows() {
        return selector != null
                || dialog != null
                || message != null
                || destination != null
                || through != null
                || limit != null;
    }

    /** The WITH clause of a statement, with some more options. */
    String clause(String... more) {
        List<String> options = Stream.concat(
                        Stream.of(
                                key == null ? null : "KEY = " + Quoting.text(key),
                                selector == null ? null : "SELECTOR = " + Quoting.text(selector),
                                dialog == null ? null : "CONVERSATION = " + Quoting.text(dialog),
                                destination == null ? null : "DESTINATION = " + Quoting.text(destination),
                                through == null ? null : "THROUGH = " + through,
                                message == null ? null : "MESSAGE = " + message,
                                after == null ? null : "AFTER = " + after,
                                limit == null ? null : "LIMIT = " + limit),
                        Stream.of(more))
                .filter(Objects::nonNull)
                .toList();
        return options.isEmpty() ? "" : " WITH " + String.join(", ", options);
    }

    private static BrokerException oneOnly() {
        return new BrokerException(
                Errors.BAD_ARGUMENT,
                "Give one of --queue NAME, --subscription NAME --topic NAME, --transmission, --service NAME and --topic NAME.");
    }
}
