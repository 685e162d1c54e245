package io.parley.sql;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Login;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Permission;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.antlr.v4.runtime.WritableToken;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Reads the statements on logins, users, bindings and permissions. */
final class Security {
    private static final int MAX_PASSWORD_CHARS = 1024;

    private final String origin;
    private final Script.Hasher hasher;

    Security(String origin, Script.Hasher hasher) {
        this.origin = origin;
        this.hasher = hasher;
    }

    Login created(BrokerSqlParser.CreateLoginContext context) {
        String name = Names.of(context.name(0));
        return new Login(
                name,
                context.STRING() == null ? "" : hash(name, context.STRING()),
                true,
                false,
                context.CERTIFICATE() == null ? null : Names.of(context.name(1)));
    }

    static Definition.User created(BrokerSqlParser.CreateUserContext context) {
        String name = Names.of(context.name(0));
        String source = context.name(1) == null ? name : Names.of(context.name(1));
        return new Definition.User(
                name,
                context.WITHOUT() == null && context.CERTIFICATE() == null ? source : null,
                context.CERTIFICATE() == null ? null : source);
    }

    Definition.Binding created(BrokerSqlParser.CreateBindingContext context) {
        Definition.Binding binding = binding(
                new Definition.Binding(Names.of(context.name()), Names.string(context.STRING()), "", false),
                context.bindingOptions());
        if (binding.user().isEmpty()) {
            throw Names.position(origin, context.start)
                    .error(Errors.SYNTAX, "A remote service binding needs WITH USER = name.");
        }
        return binding;
    }

    static Statement altered(BrokerSqlParser.AlterBindingContext context) {
        return new Statement.Alter(
                Kind.BINDING,
                Names.of(context.name()),
                before -> binding((Definition.Binding) before, context.bindingOptions()));
    }

    static Statement altered(BrokerSqlParser.AlterOwnerContext context) {
        String owner = Names.of(context.name(1));
        return new Statement.Alter(
                context.SERVICE() == null ? Kind.CERTIFICATE : Kind.SERVICE,
                Names.of(context.name(0)),
                before -> before instanceof Definition.Service service
                        ? new Definition.Service(service.name(), service.queue(), service.contracts(), owner)
                        : ((Definition.Certificate) before)
                                .with(owner, ((Definition.Certificate) before).activeForDialogs()));
    }

    Statement altered(BrokerSqlParser.AlterLoginContext context) {
        String name = Names.of(context.name());
        if (context.STRING() == null) {
            return alter(
                    name,
                    before -> before.with(before.passwordHash(), context.ENABLE() != null, before.controlsServer()));
        }
        String hash = hash(name, context.STRING());
        return alter(name, before -> {
            if (before.passwordHash().isEmpty()) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "Login '" + name + "' is a certificate's or a Kerberos principal's, so has no password.");
            }
            return before.with(hash, before.enabled(), before.controlsServer());
        });
    }

    static Statement permitServer(BrokerSqlParser.PermitServerContext context) {
        return alter(
                Names.of(context.name()),
                before -> before.with(before.passwordHash(), before.enabled(), context.GRANT() != null));
    }

    Statement permit(
            BrokerSqlParser.PermitContext context, Function<BrokerSqlParser.QualifiedContext, String> queueName) {
        BrokerSqlParser.SecurableContext on = context.securable();
        Kind kind = on == null
                ? Kind.DATABASE
                : on.qualified() != null
                        ? Kind.QUEUE
                        : on.TOPIC() != null ? Kind.TOPIC : on.ENDPOINT() != null ? Kind.ENDPOINT : Kind.SERVICE;
        String object =
                on == null ? "" : on.qualified() == null ? Names.of(on.name()) : queueName.apply(on.qualified());
        List<Definition.Grant> grants = new ArrayList<>();
        for (BrokerSqlParser.PermissionContext word : context.permission()) {
            Permission permission = Permission.valueOf(word.getText().toUpperCase(Locale.ROOT));
            if (permission == Permission.RECEIVE && kind == Kind.SERVICE) {
                throw Names.position(origin, word.start)
                        .error(Errors.SYNTAX, "A service has no RECEIVE permission. Name its queue instead.");
            }
            if (permission != Permission.CONTROL
                    && (permission == Permission.CONNECT) != (kind == Kind.ENDPOINT)
                    && kind != Kind.DATABASE) {
                throw Names.position(origin, word.start)
                        .error(Errors.SYNTAX, "CONNECT is for an endpoint, and an endpoint has only CONNECT.");
            }
            context.name()
                    .forEach(login -> grants.add(new Definition.Grant(Names.of(login), permission, kind, object)));
        }
        return new Statement.Permit(grants, context.GRANT() != null);
    }

    private static Definition.Binding binding(
            Definition.Binding before, BrokerSqlParser.BindingOptionsContext options) {
        String user = before.user();
        boolean anonymous = before.anonymous();
        for (var option : options.bindingOption()) {
            if (option.name() == null) {
                anonymous = Names.isOn(option.onOff());
            } else {
                user = Names.of(option.name());
            }
        }
        return new Definition.Binding(before.name(), before.service(), user, anonymous);
    }

    private static Statement alter(String name, UnaryOperator<Login> change) {
        return new Statement.Alter(Kind.LOGIN, name, before -> change.apply((Login) before));
    }

    private String hash(String login, TerminalNode literal) {
        String password = Names.string(literal);
        if (password.isEmpty() || password.length() > MAX_PASSWORD_CHARS) {
            throw Names.position(origin, literal.getSymbol())
                    .error(Errors.OUT_OF_RANGE, "A password must have 1 to " + MAX_PASSWORD_CHARS + " characters.");
        }
        String hash = hasher.hash(login, password);
        // The statement's digest may be stored, and is quick to compute.
        ((WritableToken) literal.getSymbol()).setText(hash);
        return hash;
    }
}
