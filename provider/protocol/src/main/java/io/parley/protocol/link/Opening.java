package io.parley.protocol.link;

import io.parley.protocol.catalog.Definition;
import org.jspecify.annotations.Nullable;

/** What a sealed packet can be opened with. */
public sealed interface Opening {
    /** Its dialog's secret. */
    record Known(String secret) implements Opening {}

    /** The certificates that its introduction names. */
    record Introduced(
            Definition.Certificate recipient, Definition.MasterKey masterKey, Definition.@Nullable Certificate signer)
            implements Opening {}

    /** The packet cannot be opened, for this reason. */
    record Impossible(String reason) implements Opening {}
}
