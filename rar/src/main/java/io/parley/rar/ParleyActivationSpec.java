package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.jms.ParleyQueue;
import jakarta.jms.JMSException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** A message-driven bean's activation properties. */
public class ParleyActivationSpec implements ActivationSpec {
    private static final int MAX_SESSIONS = 32_767;

    private @Nullable ResourceAdapter resourceAdapter;
    private @Nullable String destination;
    private @Nullable String destinationLookup;
    private @Nullable String destinationType;
    private @Nullable String messageSelector;
    private @Nullable String acknowledgeMode;
    private @Nullable String database;
    private @Nullable Integer maxSessions;

    public @Nullable String getDestination() {
        return destination;
    }

    public void setDestination(@Nullable String destination) {
        this.destination = destination;
    }

    public @Nullable String getDestinationLookup() {
        return destinationLookup;
    }

    public void setDestinationLookup(@Nullable String destinationLookup) {
        this.destinationLookup = destinationLookup;
    }

    public @Nullable String getDestinationType() {
        return destinationType;
    }

    public void setDestinationType(@Nullable String destinationType) {
        this.destinationType = destinationType;
    }

    public @Nullable String getMessageSelector() {
        return messageSelector;
    }

    public void setMessageSelector(@Nullable String messageSelector) {
        this.messageSelector = messageSelector;
    }

    public @Nullable String getAcknowledgeMode() {
        return acknowledgeMode;
    }

    public void setAcknowledgeMode(@Nullable String acknowledgeMode) {
        this.acknowledgeMode = acknowledgeMode;
    }

    public @Nullable String getDatabase() {
        return database;
    }

    public void setDatabase(@Nullable String database) {
        this.database = database;
    }

    public @Nullable Integer getMaxSessions() {
        return maxSessions;
    }

    public void setMaxSessions(@Nullable Integer maxSessions) {
        this.maxSessions = maxSessions;
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return resourceAdapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter resourceAdapter) {
        this.resourceAdapter = resourceAdapter;
    }

    @Override
    public void validate() throws InvalidPropertyException {
        if ((destination == null) == (destinationLookup == null)) {
            throw new InvalidPropertyException(
                    "Set one of the activation properties destination (a queue, or service:NAME) and destinationLookup (a JNDI name).");
        }
        if (destinationType != null && !destinationType.equals("jakarta.jms.Queue")) {
            throw new InvalidPropertyException(
                    "The activation property destinationType must be jakarta.jms.Queue, not " + destinationType + ".");
        }
        if (messageSelector != null && !messageSelector.isBlank()) {
            throw new InvalidPropertyException(
                    "Parley does not support the activation property messageSelector. Remove it.");
        }
        if (acknowledgeMode != null && !acknowledgeMode.matches("(?i)(Auto|Dups-ok)-acknowledge")) {
            throw new InvalidPropertyException(
                    "The activation property acknowledgeMode must be Auto-acknowledge or Dups-ok-acknowledge, not "
                            + acknowledgeMode + ".");
        }
        if (readers() < 1 || readers() > MAX_SESSIONS) {
            throw new InvalidPropertyException(
                    "The activation property maxSessions must be 1 to " + MAX_SESSIONS + ", not " + maxSessions + ".");
        }
    }

    int readers() {
        return maxSessions == null ? 16 : maxSessions;
    }

    /** Call during activation, when the application's own JNDI names are in reach. */
    @SuppressWarnings("BanJNDI") // the name is the deployer's own, and looking it up is what JMS requires
    ParleyQueue queue() {
        if (destinationLookup == null) {
            return ParleyQueue.named(destination);
        }
        try {
            Object found = InitialContext.doLookup(destinationLookup);
            if (found instanceof jakarta.jms.Queue queue) {
                return ParleyQueue.of(queue);
            }
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "destinationLookup names " + destinationLookup + ", which is not a queue but " + found + ".");
        } catch (NamingException | JMSException e) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "destinationLookup names " + destinationLookup + ", which cannot be found (" + e
                            + "). Define it, or set destination instead.",
                    e);
        }
    }
}
