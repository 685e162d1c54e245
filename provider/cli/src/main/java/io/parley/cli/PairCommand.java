package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Execution;
import io.parley.protocol.Port;
import io.parley.protocol.Profile;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley pair}. */
@Command(
        name = "pair",
        description =
                "Connects two instances: certificates, endpoints, grants, and a route to each service that only the other has. Run it again after adding services.",
        sortOptions = false,
        sortSynopsis = false)
final class PairCommand implements Runnable {
    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(
            names = "--address",
            paramLabel = "HOST:PORT",
            description =
                    "Where the second instance reaches the first. Without it the first only dials, as from behind NAT.")
    private @Nullable String address;

    @Mixin
    private SecondTarget secondTarget = new SecondTarget();

    @Option(
            names = "--to-address",
            paramLabel = "HOST:PORT",
            description = "Where the first instance reaches the second. One of the two addresses is needed.")
    private @Nullable String toAddress;

    @Option(
            names = {"-d", "--database"},
            paramLabel = "DATABASE",
            description = "The database on both sides; parley by default.")
    private @Nullable String database;

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "Route this service to the second instance, even if the first has it too.")
    private List<String> services = new ArrayList<>();

    @Option(names = "--print", description = "Print the statements, and change nothing.")
    private boolean print;

    /** One of the two. */
    private record Side(
            String label,
            Port port,
            String database,
            @Nullable Address address) {
        Profile profile() {
            return port.call(new Request.GetProfile(database));
        }
    }

    @Override
    public void run() {
        Address first = addressOf(address);
        Address second = addressOf(toAddress);
        if ((first == null && second == null) || !secondTarget.isGiven()) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "Give --to-data DIR or --to-url URL, and --to-address HOST:PORT or --address HOST:PORT.");
        }
        BrokerTarget other = secondTarget.target();
        try (Port one = target.open(!print);
                Port two = other.open(!print)) {
            pair(
                    new Side("first", one, requireNonNullElse(database, target.database), first),
                    new Side("second", two, requireNonNullElse(database, other.database), second));
        }
    }

    private void pair(Side first, Side second) {
        if (first.profile().instance().equals(second.profile().instance())) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The two are one instance, or copies of one data directory. Name two different ones.");
        }
        List<List<String>> identities = Stream.of(first, second)
                .map(side -> Pairing.identity(side.profile(), side.address))
                .toList();
        identify(first, identities.get(0));
        identify(second, identities.get(1));
        Profile one = first.profile();
        Profile two = second.profile();
        connect(
                first,
                second,
                Stream.concat(onlyIn(two, one), services.stream()).distinct().toList());
        connect(
                second,
                first,
                onlyIn(one, two).filter(service -> !services.contains(service)).toList());
        one.services().stream()
                .filter(service -> two.services().contains(service) && !services.contains(service))
                .forEach(service -> System.err.println("Both have service '" + service
                        + "', so it gets no route. Name it with --service to use the second's."));
        if (!print) {
            System.err.println("The two instances are paired.");
        }
    }

    private void identify(Side side, List<String> script) {
        Profile own = side.profile();
        run(
                side,
                print && own.certificate() == null
                        ? Stream.concat(
                                        script.stream(),
                                        Stream.of(
                                                Pairing.backup(own),
                                                "-- Copy certs/" + Pairing.fileOf(own)
                                                        + " to the other instance's certs directory."))
                                .toList()
                        : script);
    }

    private void connect(Side own, Side far, List<String> routed) {
        List<String> script = Pairing.trust(own.profile(), far.profile(), own.database);
        script.addAll(Pairing.routes(own.profile(), far.profile(), routed, far.address, own.address == null));
        run(own, script);
    }

    private void run(Side side, List<String> script) {
        String text = String.join("\n", script);
        if (print) {
            System.out.println("-- On the " + side.label + " instance:\n" + text + "\n");
        } else {
            side.port.execute(
                    Execution.alone(side.database, "The statements for the " + side.label + " instance", text));
        }
    }

    private static Stream<String> onlyIn(Profile one, Profile other) {
        return one.services().stream().filter(service -> !other.services().contains(service));
    }

    private static @Nullable Address addressOf(@Nullable String text) {
        Address parsed = text == null ? null : Address.parse(text);
        if (text != null && (parsed == null || parsed.port() < 1024)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "An address must be HOST:PORT with a port from 1024, not '" + text + "'.");
        }
        return parsed;
    }
}
