package io.parley.engine.host;

import io.parley.protocol.catalog.Definition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the transport needs to know of the catalog.
 *
 * @param endpoint null if there is none: the folder of certificates then decides
 * @param certificates whom each certificate of master stands for, by fingerprint
 * @param principals the same for the logins that are Kerberos principals, by name
 * @param open whether public may connect
 */
public record TransportSettings(
        Definition.@Nullable NetworkEndpoint endpoint,
        Definition.@Nullable Certificate certificate,
        Definition.@Nullable MasterKey masterKey,
        Map<String, Trustee> certificates,
        Map<String, Trustee> principals,
        boolean open) {
    public static final TransportSettings NONE = new TransportSettings(null, null, null, Map.of(), Map.of(), false);

    /** @param refusal why it may not connect, or null */
    public record Trustee(String login, @Nullable String refusal) {}
}
