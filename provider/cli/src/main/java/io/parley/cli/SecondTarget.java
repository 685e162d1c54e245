package io.parley.cli;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The other broker of a command that has two. */
final class SecondTarget {
    @Option(names = "--to-data", paramLabel = "DIR", description = "The second instance, as for --data.")
    private @Nullable Path data;

    @Option(names = "--to-url", paramLabel = "URL", description = "Or as for --url.")
    private @Nullable String url;

    @Option(
            names = "--to-user",
            paramLabel = "USER",
            description = "The login there. Its password is PARLEY_TO_PASSWORD, or else asked for.")
    private @Nullable String user;

    boolean isGiven() {
        return data != null || url != null;
    }

    BrokerTarget target() {
        if (data != null && url != null) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Give --to-data DIR or --to-url URL, not both.");
        }
        return BrokerTarget.second(data, url, user);
    }
}
