package io.parley.cli;

import static io.parley.protocol.catalog.Quoting.name;
import static io.parley.protocol.catalog.Quoting.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.protocol.Profile;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The statements that connect one instance to another. Each leaves out what is there already. */
final class Pairing {
    private static final String OWN = "parley_endpoint";
    private static final int CERTIFICATE_YEARS = 20;

    private Pairing() {}

    /** Its master key, certificate and endpoint. */
    static List<String> identity(Profile own, @Nullable Address listen) {
        List<String> script = new ArrayList<>(List.of("USE master;"));
        Definition.NetworkEndpoint endpoint = own.endpoint();
        if (endpoint != null && endpoint.certificate() == null) {
            throw new BrokerException(
                    Errors.UNSUPPORTED,
                    "Endpoint '" + endpoint.name()
                            + "' has no certificate. Alter it to use one, or connect the two by Kerberos logins.");
        }
        if (endpoint == null && !own.hasMasterKey()) {
            script.add("CREATE MASTER KEY;");
        }
        if (endpoint == null && !has(own, Kind.CERTIFICATE, OWN)) {
            script.add("CREATE CERTIFICATE " + OWN + " WITH SUBJECT = 'Parley endpoint', EXPIRY_DATE = '"
                    + LocalDate.now(ZoneOffset.UTC).plusYears(CERTIFICATE_YEARS) + "';");
        }
        String port = " AS TCP (LISTENER_PORT = "
                + (listen == null
                        ? "NONE"
                        : listen.port()
                                + (listen.host().matches("127\\..*|localhost|::1")
                                        ? ", LISTENER_IP = (" + text(listen.host()) + ")"
                                        : ""))
                + ")";
        if (endpoint == null) {
            script.add("CREATE ENDPOINT parley STATE = STARTED" + port
                    + " FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE " + OWN + ");");
        } else if (listen != null && endpoint.port() != 0 && endpoint.port() != listen.port()) {
            System.err.println("Endpoint '" + endpoint.name() + "' stays on port " + endpoint.port() + ", so " + listen
                    + " must lead there.");
        }
        if (endpoint != null
                && (endpoint.state() != Definition.EndpointState.STARTED || (listen != null && endpoint.port() == 0))) {
            script.add("ALTER ENDPOINT " + name(endpoint.name()) + " STATE = STARTED"
                    + (endpoint.port() == 0 ? port : "") + ";");
        }
        return script;
    }

    static String backup(Profile own) {
        Definition.NetworkEndpoint endpoint = own.endpoint();
        return "BACKUP CERTIFICATE " + name(endpoint == null ? OWN : requireNonNull(endpoint.certificate()))
                + " TO FILE = '" + fileOf(own) + "';";
    }

    static String fileOf(Profile instance) {
        return loginOf(instance) + ".cer";
    }

    /** The far instance's certificate, login and permissions. */
    static List<String> trust(Profile own, Profile far, String database) {
        String login = loginOf(far);
        List<String> script = new ArrayList<>(List.of("USE master;"));
        if (!has(own, Kind.CERTIFICATE, login)) {
            script.add("CREATE CERTIFICATE " + login + " FROM "
                    + (far.certificate() == null
                            ? "FILE = '" + fileOf(far) + "'"
                            : "BINARY = 0x"
                                    + HexFormat.of()
                                            .formatHex(Base64.getDecoder().decode(far.certificate())))
                    + ";");
        }
        if (!has(own, Kind.LOGIN, login)) {
            script.add("CREATE LOGIN " + login + " FROM CERTIFICATE " + login + ";");
        }
        script.add("GRANT CONNECT ON ENDPOINT::"
                + name(own.endpoint() == null ? "parley" : own.endpoint().name()) + " TO " + login + ";");
        script.addAll(List.of("USE " + name(database) + ";", "GRANT SEND TO " + login + ";"));
        return script;
    }

    /**
     * @param address null if the far instance only dials
     * @param dialsOnly whether this one does, and so must stay connected to get what the other sends
     */
    static List<String> routes(
            Profile own, Profile far, List<String> services, @Nullable Address address, boolean dialsOnly) {
        List<String> script = new ArrayList<>();
        String to = "ADDRESS = " + text(address == null ? Definition.Route.PEER + loginOf(far) : address.toString());
        for (String service : services) {
            String route = loginOf(far) + "_"
                    + UUID.nameUUIDFromBytes(service.getBytes(UTF_8)).toString().substring(0, 8);
            script.add(route(
                    own,
                    route,
                    "SERVICE_NAME = " + text(service) + ", BROKER_INSTANCE = '" + far.broker() + "', " + to));
        }
        if (dialsOnly) {
            // A name that no service has: this route is only for staying connected.
            script.add(route(
                    own,
                    loginOf(far),
                    "SERVICE_NAME = '//parley/" + loginOf(far) + "', " + to + ", KEEP_CONNECTED = ON"));
        }
        return script;
    }

    private static String route(Profile own, String name, String options) {
        return (has(own, Kind.ROUTE, name) ? "ALTER" : "CREATE") + " ROUTE " + name + " WITH " + options + ";";
    }

    private static String loginOf(Profile instance) {
        return "peer_" + instance.instance().toString().substring(24);
    }

    private static boolean has(Profile own, Kind kind, String name) {
        return own.names().contains(kind + " " + kind.key(name));
    }
}
