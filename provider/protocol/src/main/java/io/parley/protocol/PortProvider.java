package io.parley.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens ports for some provider URLs. Found through {@link java.util.ServiceLoader}. */
public interface PortProvider {
    /** Opens a port to a location such as {@code file:DIR}; null if its scheme is another provider's. */
    @Nullable
    Port open(String location, Map<String, String> options, @Nullable String user, @Nullable String password);
}
