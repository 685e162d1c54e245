package io.parley.protocol;

import io.parley.protocol.catalog.Definition;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What another instance needs to know in order to pair with this one.
 *
 * @param certificate the endpoint's, in Base64
 * @param services those of the database that can be targets
 * @param names the logins, the certificates of master and the database's routes, as {@code KIND name}
 */
public record Profile(
        UUID instance,
        UUID broker,
        boolean hasMasterKey,
        Definition.@Nullable NetworkEndpoint endpoint,
        @Nullable String certificate,
        List<String> services,
        List<String> names) {}
