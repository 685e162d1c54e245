package io.parley.broker.options;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.catalog.Address;
import io.parley.protocol.client.Locator;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.wire.Kerberos;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What links need that no statement gives.
 *
 * @param endpoint where to accept links while the catalog has no endpoint
 * @param keyFile the service key, if it is kept outside the data directory
 */
public record LinkOptions(
        boolean enabled,
        @Nullable Address endpoint,
        @Nullable Path keyFile,
        @Nullable Kerberos kerberos) {
    static LinkOptions of(Locator given, @Nullable Address endpoint) {
        String keytab = given.options().get("keytab");
        String principal = given.options().get("principal");
        if ((keytab == null) != (principal == null) || (keytab != null && !Files.isReadable(Path.of(keytab)))) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Kerberos needs both options: principal, and a keytab that can be read.");
        }
        // The command line has no URL for a directory that it opens itself.
        String keyFile = given.options().getOrDefault("keyFile", System.getenv("PARLEY_KEY_FILE"));
        return new LinkOptions(
                true,
                endpoint,
                keyFile == null ? null : Path.of(keyFile),
                keytab == null ? null : new Kerberos(Path.of(keytab), requireNonNull(principal)));
    }
}
