package io.parley.jms.client;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Deserialises the bodies of object messages, through an allow-list. Immutable. */
public final class AllowedClasses {
    private static final String PROPERTY = "parley.allowClasses";
    private static final String LIMITS = "maxdepth=24;";
    private static final String SAFE =
            ";java.lang.*;java.math.*;java.time.*;java.util.*;java.sql.Date;java.sql.Time;java.sql.Timestamp;!*";

    private final ObjectInputFilter filter;

    /** @param patterns as for {@code jdk.serialFilter}, or null for the system property's */
    public AllowedClasses(@Nullable String patterns) {
        String given = patterns == null ? System.getProperty(PROPERTY, "") : patterns;
        try {
            filter = requireNonNull(ObjectInputFilter.Config.createFilter(
                    LIMITS + given.replace(',', ';').replace(" ", "") + SAFE));
        } catch (IllegalArgumentException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "allowClasses must list patterns such as com.example.**, not '" + given + "'.",
                    e);
        }
    }

    /** @param trusted whether this process serialised it itself */
    public Serializable read(byte[] bytes, boolean trusted) throws JMSException {
        AtomicReference<@Nullable String> refused = new AtomicReference<>();
        try (ObjectInputStream in = new ContextInput(bytes)) {
            ObjectInputFilter jvmWide = in.getObjectInputFilter();
            if (!trusted) {
                in.setObjectInputFilter(info -> {
                    // An array cannot have many more elements than the body has bytes.
                    boolean inflated = info.arrayLength() > 4L * bytes.length + 1024;
                    ObjectInputFilter.Status status = inflated
                            ? ObjectInputFilter.Status.REJECTED
                            : ObjectInputFilter.merge(filter, jvmWide).checkInput(info);
                    if (status == ObjectInputFilter.Status.REJECTED) {
                        refused.compareAndSet(
                                null,
                                (info.serialClass() == null
                                                ? "an object"
                                                : info.serialClass().getTypeName()) + " at depth " + info.depth());
                    }
                    return status;
                });
            }
            return (Serializable) in.readObject();
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            JMSException failure = new MessageFormatException(
                    refused.get() == null
                            ? "The body cannot be deserialised: " + e
                            : "The body holds " + refused.get()
                                    + ", which is not allowed. If you trust its senders, add the class or maxdepth=N to the URL option allowClasses, or to the system property "
                                    + PROPERTY + ".");
            failure.initCause(e);
            throw failure;
        }
    }

    /** Finds the application's classes, which the provider's own loader may not see. */
    private static final class ContextInput extends ObjectInputStream {
        ContextInput(byte[] bytes) throws IOException {
            super(new ByteArrayInputStream(bytes));
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(
                        type.getName(), false, Thread.currentThread().getContextClassLoader());
            } catch (ClassNotFoundException e) {
                return super.resolveClass(type);
            }
        }
    }
}
