package io.parley.protocol.link;

import io.parley.protocol.catalog.Definition;
import org.jspecify.annotations.Nullable;

/**
 * What a packet is sealed with. The engine only names keys; other threads use them.
 *
 * @param recipient present while the packet must introduce the secret
 * @param signer with its master key, present unless the initiator is anonymous
 */
public record Sealing(
        String secret,
        Definition.@Nullable Certificate recipient,
        Definition.@Nullable Certificate signer,
        Definition.@Nullable MasterKey masterKey) {
    public static @Nullable Sealing of(@Nullable String secret) {
        return secret == null ? null : new Sealing(secret, null, null, null);
    }
}
