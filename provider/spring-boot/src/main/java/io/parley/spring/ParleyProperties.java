package io.parley.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The properties under {@code parley}.
 *
 * @param url the provider URL
 * @param user the login, if the broker needs one
 */
@ConfigurationProperties("parley")
record ParleyProperties(
        @Nullable String url,
        @Nullable String user,
        @Nullable String password) {
    @Override
    public String toString() {
        return "ParleyProperties[url=" + url + ", user=" + user + "]";
    }
}
