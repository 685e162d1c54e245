package io.parley.jms;

import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.client.Locator;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A destination: a plain queue, {@code service:NAME}, {@code dialog:HANDLE} or {@code group:ID}. Immutable. */
public class ParleyQueue implements Queue, Serializable {
    private static final long serialVersionUID = 1;
    private static final String SERVICE = "service:";
    private static final String DIALOG = "dialog:";
    private static final String GROUP = "group:";
    private static final String SYSTEM = "systemMessages";
    private static final List<String> SERVICE_OPTIONS =
            List.of("from", "contract", "lifetime", "encryption", "broker", SYSTEM);
    private static final Pattern GUID = Pattern.compile("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private final String name;
    private transient volatile @Nullable Meaning meaning;

    /** Set before a received message gives it out as its JMSReplyTo. */
    public transient boolean takesReplies;

    private record Meaning(Source source, @Nullable DialogSpec dialog) {}

    /** A name that is read only when it is used. */
    public ParleyQueue(String name) {
        this.name = name;
    }

    /** Checks the name's form now. */
    public static ParleyQueue named(@Nullable String name) {
        if (name == null || name.isBlank()) {
            throw new BrokerException(Errors.BAD_DESTINATION, "A destination needs a name.");
        }
        ParleyQueue queue = new ParleyQueue(name);
        queue.meaning();
        return queue;
    }

    /** Any provider's queue counts by its name, which is how a server's admin objects arrive. */
    public static ParleyQueue of(@Nullable Destination destination) throws JMSException {
        if (destination instanceof ParleyQueue queue) {
            return queue;
        } else if (destination instanceof Queue queue) {
            return named(queue.getQueueName());
        } else if (destination == null) {
            throw new BrokerException(Errors.BAD_DESTINATION, "The destination is null.");
        }
        throw new BrokerException(Errors.BAD_DESTINATION, "The destination " + destination + " is not a queue.");
    }

    public static ParleyQueue ofDialog(UUID handle) {
        return new ParleyQueue(DIALOG + handle);
    }

    @Override
    public String getQueueName() {
        return name;
    }

    public boolean isDialog() {
        return name.startsWith(SERVICE) || name.startsWith(DIALOG);
    }

    public Source source(boolean autoCreate) {
        Source source = meaning().source;
        return autoCreate && source.queue() != null
                ? new Source(source.queue(), null, null, null, false, true)
                : source;
    }

    public Target target(@Nullable String key, int priority, boolean autoCreate, String scope) {
        Meaning known = meaning();
        if (known.dialog != null) {
            return new Target.ToService(known.dialog, key, scope);
        } else if (known.source.handle() != null) {
            return new Target.ToDialogs(List.of(known.source.handle()));
        } else if (known.source.group() != null) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION, "'" + name + "' can only be consumed. Send to one of the group's dialogs.");
        }
        return new Target.ToQueue(name, key, priority, autoCreate);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof ParleyQueue queue && queue.name.equals(name);
    }

    @Override
    public final int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }

    private Meaning meaning() {
        Meaning known = meaning;
        if (known == null) {
            known = read();
            meaning = known;
        }
        return known;
    }

    private Meaning read() {
        boolean service = name.startsWith(SERVICE);
        if (!service && !name.startsWith(DIALOG) && !name.startsWith(GROUP)) {
            return new Meaning(new Source(name, null, null, null, false, false), null);
        }
        Locator locator = Locator.parse(name, service ? SERVICE_OPTIONS : List.of(SYSTEM), Errors.BAD_DESTINATION);
        String subject = locator.name().substring(name.indexOf(':') + 1);
        boolean system = locator.isOn(SYSTEM, false, Errors.BAD_DESTINATION);
        if (!service) {
            boolean dialog = name.startsWith(DIALOG);
            return new Meaning(
                    new Source(null, null, dialog ? guid(subject) : null, dialog ? null : guid(subject), system, false),
                    null);
        }
        Map<String, String> options = locator.options();
        String broker = options.get("broker");
        DialogSpec dialog = new DialogSpec(
                options.getOrDefault("from", BuiltIns.CLIENT_SERVICE),
                subject,
                broker == null ? null : guid(broker),
                options.getOrDefault("contract", BuiltIns.DEFAULT),
                lifetimeSeconds(options.get("lifetime")),
                locator.isOn("encryption", false, Errors.BAD_DESTINATION));
        return new Meaning(new Source(null, subject, null, null, system, false), dialog);
    }

    private int lifetimeSeconds(@Nullable String text) {
        try {
            return text == null ? DialogSpec.DEFAULT_LIFETIME_SECONDS : Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "In '" + name + "', the lifetime must be a number of seconds from 1 to 2147483647.");
        }
    }

    private UUID guid(String text) {
        if (!GUID.matcher(text).matches()) {
            throw new BrokerException(Errors.BAD_DESTINATION, "In '" + name + "', '" + text + "' is not a GUID.");
        }
        return UUID.fromString(text);
    }
}
