package io.parley.protocol;

import io.parley.protocol.catalog.Quoting;
import java.util.Locale;

/**
 * Where an operator finds messages, or puts them.
 *
 * @param topic a subscription's topic; otherwise empty
 */
public record Place(Sort sort, String name, String topic) {
    public static final Place TRANSMISSION = new Place(Sort.TRANSMISSION, "", "");

    /** What it is. */
    public enum Sort {
        QUEUE,
        SUBSCRIPTION,
        TRANSMISSION,
        SERVICE,
        TOPIC
    }

    public static Place of(Sort sort, String name) {
        return new Place(sort, name, "");
    }

    /** As it stands in a statement. */
    public String written() {
        return switch (sort) {
            case SUBSCRIPTION -> "SUBSCRIPTION " + Quoting.name(name) + " ON TOPIC " + Quoting.name(topic);
            case TRANSMISSION -> "TRANSMISSION QUEUE";
            case SERVICE -> "SERVICE " + Quoting.text(name);
            default -> sort + " " + Quoting.name(name);
        };
    }

    @Override
    public String toString() {
        return switch (sort) {
            case SUBSCRIPTION -> "subscription '" + name + "' of topic '" + topic + "'";
            case TRANSMISSION -> "the transmission queue";
            default -> sort.name().toLowerCase(Locale.ROOT) + " '" + name + "'";
        };
    }
}
