package io.parley.rar;

import io.parley.protocol.error.BrokerException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import org.jspecify.annotations.Nullable;

/** A message-driven bean's activation properties. All are text, so that the adapter can say what is wrong with one. */
public class ParleyActivationSpec implements ActivationSpec {
    private final ActivationProperties values = new ActivationProperties();
    private @Nullable ResourceAdapter resourceAdapter;

    public @Nullable String getDestination() {
        return values.get("destination");
    }

    public void setDestination(@Nullable String value) {
        values.set("destination", value);
    }

    public @Nullable String getDestinationLookup() {
        return values.get("destinationLookup");
    }

    public void setDestinationLookup(@Nullable String value) {
        values.set("destinationLookup", value);
    }

    public @Nullable String getDestinationType() {
        return values.get("destinationType");
    }

    public void setDestinationType(@Nullable String value) {
        values.set("destinationType", value);
    }

    public @Nullable String getProcedureName() {
        return values.get("procedureName");
    }

    public void setProcedureName(@Nullable String value) {
        values.set("procedureName", value);
    }

    public @Nullable String getMessageSelector() {
        return values.get("messageSelector");
    }

    public void setMessageSelector(@Nullable String value) {
        values.set("messageSelector", value);
    }

    public @Nullable String getAcknowledgeMode() {
        return values.get("acknowledgeMode");
    }

    public void setAcknowledgeMode(@Nullable String value) {
        values.set("acknowledgeMode", value);
    }

    public @Nullable String getSubscriptionDurability() {
        return values.get("subscriptionDurability");
    }

    public void setSubscriptionDurability(@Nullable String value) {
        values.set("subscriptionDurability", value);
    }

    public @Nullable String getSubscriptionName() {
        return values.get("subscriptionName");
    }

    public void setSubscriptionName(@Nullable String value) {
        values.set("subscriptionName", value);
    }

    public @Nullable String getClientId() {
        return values.get("clientId");
    }

    public void setClientId(@Nullable String value) {
        values.set("clientId", value);
    }

    public @Nullable String getConnectionFactoryLookup() {
        return values.get("connectionFactoryLookup");
    }

    public void setConnectionFactoryLookup(@Nullable String value) {
        values.set("connectionFactoryLookup", value);
    }

    public @Nullable String getDatabase() {
        return values.get("database");
    }

    public void setDatabase(@Nullable String value) {
        values.set("database", value);
    }

    public @Nullable String getUserName() {
        return values.get("userName");
    }

    public void setUserName(@Nullable String value) {
        values.set("userName", value);
    }

    public @Nullable String getPassword() {
        return values.get("password");
    }

    public void setPassword(@Nullable String value) {
        values.set("password", value);
    }

    public @Nullable String getMaxSessions() {
        return values.get("maxSessions");
    }

    public void setMaxSessions(@Nullable String value) {
        values.set("maxSessions", value);
    }

    public @Nullable String getMaxBatch() {
        return values.get("maxBatch");
    }

    public void setMaxBatch(@Nullable String value) {
        values.set("maxBatch", value);
    }

    public @Nullable String getSystemMessages() {
        return values.get("systemMessages");
    }

    public void setSystemMessages(@Nullable String value) {
        values.set("systemMessages", value);
    }

    public @Nullable String getTransactionTimeout() {
        return values.get("transactionTimeout");
    }

    public void setTransactionTimeout(@Nullable String value) {
        values.set("transactionTimeout", value);
    }

    /** Artemis's name for {@code userName}. */
    public void setUser(@Nullable String value) {
        setUserName(value);
    }

    public @Nullable String getUser() {
        return getUserName();
    }

    /** Artemis's name for {@code maxSessions}. */
    public void setMaxSession(@Nullable String value) {
        setMaxSessions(value);
    }

    public @Nullable String getMaxSession() {
        return getMaxSessions();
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
        try {
            values.check();
        } catch (BrokerException e) {
            throw new InvalidPropertyException(e.getMessage(), e);
        }
    }

    ActivationProperties checked() {
        values.check();
        return values;
    }
}
