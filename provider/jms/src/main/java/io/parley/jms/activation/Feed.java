package io.parley.jms.activation;

import io.parley.jms.client.Client;
import io.parley.protocol.Source;
import org.jspecify.annotations.Nullable;

/**
 * What a monitor watches.
 *
 * @param procedure if given, the source stands for every queue with this PROCEDURE_NAME
 */
public record Feed(Client client, Source source, @Nullable String procedure) {
    public static Feed ofProcedure(Client client, String procedure, boolean systemMessages, @Nullable String selector) {
        return new Feed(client, new Source(null, null, null, null, systemMessages, false, selector), procedure);
    }
}
