package io.parley.sql.definition;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Definition.Authentication;
import io.parley.protocol.catalog.Definition.EndpointState;
import io.parley.protocol.catalog.Definition.NetworkEndpoint;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlLexer;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads CREATE and ALTER ENDPOINT. */
final class EndpointStatements {
    private static final String ALL = "0.0.0.0";

    NetworkEndpoint created(BrokerSqlParser.CreateEndpointContext context) {
        if (context.listener().listenerOption().stream().allMatch(option -> option.LISTENER_PORT() == null)) {
            throw Position.of(context.listener().start)
                    .error(Errors.SYNTAX, "An endpoint needs a LISTENER_PORT, or NONE if it only dials.");
        }
        return change(
                blank(Identifiers.of(context.name())),
                context.endpointState(),
                context.listener(),
                context.brokerOptions());
    }

    Statement altered(BrokerSqlParser.AlterEndpointContext context) {
        UnaryOperator<Definition> change = before ->
                change((NetworkEndpoint) before, context.endpointState(), context.listener(), context.brokerOptions());
        return new Statement.Alter(
                Kind.ENDPOINT,
                change.apply(blank(Identifiers.of(context.name()))).name(),
                change);
    }

    private static NetworkEndpoint blank(String name) {
        return new NetworkEndpoint(
                name, EndpointState.STOPPED, ALL, 0, List.of(Authentication.KERBEROS), null, false, 10, null);
    }

    private NetworkEndpoint change(
            NetworkEndpoint before,
            BrokerSqlParser.@Nullable EndpointStateContext state,
            BrokerSqlParser.@Nullable ListenerContext listener,
            BrokerSqlParser.@Nullable BrokerOptionsContext options) {
        String host = before.host();
        int port = before.port();
        for (var option :
                listener == null ? List.<BrokerSqlParser.ListenerOptionContext>of() : listener.listenerOption()) {
            if (option.LISTENER_PORT() == null) {
                host = host(option);
            } else {
                port = option.NONE() == null
                        ? Identifiers.number(option.NUMBER(), "LISTENER_PORT", 1024, 65535, Errors.OUT_OF_RANGE)
                        : 0;
            }
        }
        List<Authentication> methods = before.methods();
        String certificate = before.certificate();
        boolean forwards = before.forwards();
        int mebibytes = before.forwardMebibytes();
        String notice = null;
        for (var option : options == null ? List.<BrokerSqlParser.BrokerOptionContext>of() : options.brokerOption()) {
            switch (option.start.getType()) {
                case BrokerSqlLexer.AUTHENTICATION -> {
                    methods = methods(option);
                    certificate = option.certificate() == null
                            ? null
                            : Identifiers.of(option.certificate().name());
                }
                case BrokerSqlLexer.ENCRYPTION ->
                    notice = option.DISABLED() == null && option.RC4() == null
                            ? null
                            : "RC4 and ENCRYPTION = DISABLED have no effect, since every link uses TLS 1.3.";
                case BrokerSqlLexer.MESSAGE_FORWARDING -> forwards = option.ENABLED() != null;
                default ->
                    mebibytes =
                            Identifiers.number(option.NUMBER(), "MESSAGE_FORWARD_SIZE", 1, 65_536, Errors.OUT_OF_RANGE);
            }
        }
        return new NetworkEndpoint(
                before.name(),
                state == null
                        ? before.state()
                        : EndpointState.valueOf(state.stop.getText().toUpperCase(Locale.ROOT)),
                host,
                port,
                methods,
                certificate,
                forwards,
                mebibytes,
                notice);
    }

    private List<Authentication> methods(BrokerSqlParser.BrokerOptionContext option) {
        if (option.windows() != null && option.windows().NTLM() != null) {
            throw Position.of(option.start)
                    .error(Errors.UNSUPPORTED, "NTLM is not supported. Use WINDOWS KERBEROS, or a CERTIFICATE.");
        }
        return option.children.stream()
                .skip(2)
                .map(child -> child instanceof BrokerSqlParser.WindowsContext
                        ? Authentication.KERBEROS
                        : Authentication.CERTIFICATE)
                .toList();
    }

    private String host(BrokerSqlParser.ListenerOptionContext option) {
        if (option.ALL() != null) {
            return ALL;
        }
        String host = option.STRING() != null
                ? Identifiers.string(option.STRING())
                : option.IPV4().getText();
        if (!host.matches(
                option.IPV4() == null ? "[\\w.:%-]{1,255}" : "(?:(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)\\.?\\b){4}")) {
            throw Position.of(option.start).error(Errors.BAD_ADDRESS, "LISTENER_IP must be ALL, (1.2.3.4) or ('::1').");
        }
        return host;
    }
}
