package io.parley.rar;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.lang.annotation.Annotation;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bean's activation properties as it gave them, and the rules for their names and values. */
final class ActivationProperties {
    private static final List<String> NAMES = List.of(
            "destination",
            "destinationLookup",
            "destinationType",
            "procedureName",
            "messageSelector",
            "acknowledgeMode",
            "subscriptionDurability",
            "subscriptionName",
            "clientId",
            "connectionFactoryLookup",
            "database",
            "userName",
            "password",
            "maxSessions",
            "maxBatch",
            "transactionTimeout",
            "systemMessages");

    /** Other adapters' spellings, and what WildFly and Payara read for themselves. */
    private static final List<String> TOLERATED = List.of(
            "user",
            "maxSession",
            "resourceAdapter",
            "maxPoolSize",
            "steadyPoolSize",
            "poolResizeQuantity",
            "maxWaitTimeInMillis",
            "poolIdleTimeoutInSeconds",
            "singletonBeanPool");

    private final Map<String, String> values = new HashMap<>();

    @Nullable
    String get(String name) {
        return values.get(name);
    }

    void set(String name, @Nullable String value) {
        values.compute(
                name,
                (any, before) ->
                        value == null || value.isBlank() ? null : name.equals("password") ? value : value.strip());
    }

    boolean isType(String type) {
        return requireNonNullElse(get("destinationType"), "")
                .toLowerCase(Locale.ROOT)
                .endsWith(type.toLowerCase(Locale.ROOT));
    }

    boolean isDurable() {
        return "Durable".equalsIgnoreCase(get("subscriptionDurability"));
    }

    boolean wantsSystemMessages() {
        return "true".equalsIgnoreCase(get("systemMessages"));
    }

    int maxSessions() {
        return number("maxSessions", 16, Definition.Activation.MAX_READERS);
    }

    int maxBatch() {
        return number("maxBatch", 100, 1000);
    }

    /** The bean's transaction timeout, or 0 for the server's default. */
    int timeoutSeconds() {
        return get("transactionTimeout") == null ? 0 : number("transactionTimeout", 1, 86_400);
    }

    void check() {
        List<String> sources = Stream.of("destination", "destinationLookup", "procedureName")
                .filter(values::containsKey)
                .toList();
        if (sources.size() > 1) {
            throw wrong(sources.get(1) + " cannot stand beside " + sources.get(0)
                    + ". Set one of destination, destinationLookup and procedureName.");
        }
        if (sources.isEmpty() && values.containsKey("destinationType")) {
            throw wrong("destinationType needs destination or destinationLookup beside it.");
        }
        choose("destinationType", "jakarta.jms.Queue", "jakarta.jms.Topic", "javax.jms.Queue", "javax.jms.Topic");
        choose("acknowledgeMode", "Auto-acknowledge", "Dups-ok-acknowledge");
        choose("subscriptionDurability", "Durable", "NonDurable");
        choose("systemMessages", "true", "false");
        maxSessions();
        maxBatch();
        timeoutSeconds();
    }

    /**
     * Refuses an unknown property. WildFly and Payara only warn of one, and the bean would run with the wrong settings.
     */
    static void checkNames(Class<?> bean) {
        for (Annotation annotation : bean.getAnnotations()) {
            if (annotation.annotationType().getName().equals("jakarta.ejb.MessageDriven")) {
                for (Annotation property : (Annotation[]) member(annotation, "activationConfig")) {
                    String name = (String) member(property, "propertyName");
                    // Only the case of the first letter is lost on the way to a setter.
                    String plain = name.isEmpty() ? name : Character.toLowerCase(name.charAt(0)) + name.substring(1);
                    if (!NAMES.contains(plain) && !TOLERATED.contains(plain)) {
                        throw wrong(name + " does not exist." + NearMiss.hint(name, NAMES) + " The properties are "
                                + String.join(", ", NAMES) + ".");
                    }
                }
            }
        }
    }

    static BrokerException wrong(String what) {
        return new BrokerException(Errors.BAD_ARGUMENT, "The activation property " + what);
    }

    private static Object member(Annotation annotation, String name) {
        try {
            return annotation.annotationType().getMethod(name).invoke(annotation);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(annotation + " is not as Jakarta Enterprise Beans defines it.", e);
        }
    }

    private void choose(String name, String... choices) {
        String value = get(name);
        if (value != null && Stream.of(choices).noneMatch(value::equalsIgnoreCase)) {
            throw wrong(name + " must be " + choices[0] + " or " + choices[1] + ", not '" + value + "'.");
        }
    }

    private int number(String name, int absent, int max) {
        String value = requireNonNullElse(get(name), Integer.toString(absent));
        if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < 1 || Integer.parseInt(value) > max) {
            throw wrong(name + " must be a number from 1 to " + max + ", not '" + value + "'.");
        }
        return Integer.parseInt(value);
    }
}
