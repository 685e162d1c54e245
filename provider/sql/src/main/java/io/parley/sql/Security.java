package io.parley.sql;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Login;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Permission;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.antlr.v4.runtime.WritableToken;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Reads the statements on logins and permissions. */
final class Security {
    private static final int MAX_PASSWORD_CHARS = 1024;

    private final String origin;
    private final Script.Hasher hasher;

    Security(String origin, Script.Hasher hasher) {
        this.origin = origin;
        this.hasher = hasher;
    }

    Login created(BrokerSqlParser.CreateLoginContext context) {
        String name = Names.of(context.name());
        return new Login(name, hash(name, context.STRING()), true, false);
    }

    Statement altered(BrokerSqlParser.AlterLoginContext context) {
        String name = Names.of(context.name());
        if (context.STRING() == null) {
            return alter(
                    name,
                    before -> new Login(
                            before.name(), before.passwordHash(), context.ENABLE() != null, before.controlsServer()));
        }
        String hash = hash(name, context.STRING());
        return alter(name, before -> new Login(before.name(), hash, before.enabled(), before.controlsServer()));
    }

    static Statement permitServer(BrokerSqlParser.PermitServerContext context) {
        return alter(
                Names.of(context.name()),
                before -> new Login(before.name(), before.passwordHash(), before.enabled(), context.GRANT() != null));
    }

    Statement permit(
            BrokerSqlParser.PermitContext context, Function<BrokerSqlParser.QualifiedContext, String> queueName) {
        BrokerSqlParser.SecurableContext on = context.securable();
        Kind kind = on == null
                ? Kind.DATABASE
                : on.qualified() != null ? Kind.QUEUE : on.TOPIC() != null ? Kind.TOPIC : Kind.SERVICE;
        String object =
                on == null ? "" : on.qualified() == null ? Names.of(on.name()) : queueName.apply(on.qualified());
        List<Definition.Grant> grants = new ArrayList<>();
        for (BrokerSqlParser.PermissionContext word : context.permission()) {
            Permission permission = Permission.valueOf(word.getText().toUpperCase(Locale.ROOT));
            if (permission == Permission.RECEIVE && kind == Kind.SERVICE) {
                throw Names.position(origin, word.start)
                        .error(Errors.SYNTAX, "A service has no RECEIVE permission. Name its queue instead.");
            }
            context.name()
                    .forEach(login -> grants.add(new Definition.Grant(Names.of(login), permission, kind, object)));
        }
        return new Statement.Permit(grants, context.GRANT() != null);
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
