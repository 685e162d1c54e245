package io.parley.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code parley}.
 *
 * @param url the provider URL
 * @param user the login, if the broker needs one
 * @param applyDefinitions whether {@code META-INF/parley.sql} is applied
 */
@ConfigurationProperties("parley")
record ParleyProperties(
        @Nullable String url,
        @Nullable String user,
        @Nullable String password,
        @DefaultValue("true") boolean applyDefinitions) {
    @Override
    public String toString() {
        return "ParleyProperties[url=" + url + ", user=" + user + "]";
    }
}
