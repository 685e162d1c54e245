package io.parley.sql.definition;

import io.parley.protocol.catalog.Definition.DataSource;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlLexer;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the statements on external data sources. */
final class DataSourceStatements {
    private static final int MAX_CHARS = 4000;

    /** As a property, or between a user's name and a host. */
    private static final Pattern PASSWORD =
            Pattern.compile("(?i)[?&;:(,](\\w*password|pwd)\\s*=|//[^/@:]*:[^/@?;]*@|:\\w+/[^/@]+@");

    private final DefinitionScript.Hasher hasher;

    DataSourceStatements(DefinitionScript.Hasher hasher) {
        this.hasher = hasher;
    }

    DataSource created(BrokerSqlParser.CreateSourceContext context) {
        DataSource source = read(Identifiers.of(context.name()), context.sourceOptions());
        if (source.location().isEmpty()) {
            throw Position.of(context.start).error(Errors.SYNTAX, "An external data source needs a LOCATION.");
        }
        return source;
    }

    Statement altered(BrokerSqlParser.AlterSourceContext context) {
        DataSource given = read(Identifiers.of(context.name()), context.sourceOptions());
        return new Statement.Alter(Kind.DATA_SOURCE, given.name(), stored -> {
            DataSource before = (DataSource) stored;
            return new DataSource(
                    before.name(),
                    given.location().isEmpty() ? before.location() : given.location(),
                    given.user() == null ? before.user() : given.user(),
                    given.password() == null ? before.password() : given.password(),
                    given.outbox() == null ? before.outbox() : given.outbox());
        });
    }

    private DataSource read(String name, BrokerSqlParser.SourceOptionsContext options) {
        Map<Integer, String> values = new HashMap<>();
        for (var option : options.sourceOption()) {
            Position position = Position.of(option.start);
            String word = option.start.getText().toUpperCase(Locale.ROOT);
            String value = option.OUTBOX() == null
                    ? Identifiers.string(option.STRING())
                    : String.valueOf(Identifiers.isOn(option.onOff()));
            if (values.put(option.start.getType(), value) != null) {
                throw position.error(Errors.SYNTAX, word + " is given twice. Remove one.");
            }
            if (value.length() > MAX_CHARS) {
                throw position.error(Errors.OUT_OF_RANGE, word + " may have at most " + MAX_CHARS + " characters.");
            }
            if (option.LOCATION() != null) {
                checkLocation(value, position);
            }
        }
        String password = values.get(BrokerSqlLexer.PASSWORD);
        String outbox = values.get(BrokerSqlLexer.OUTBOX);
        return new DataSource(
                name,
                values.getOrDefault(BrokerSqlLexer.LOCATION, ""),
                values.get(BrokerSqlLexer.USER),
                password == null ? null : hasher.encrypt(password),
                outbox == null ? null : Boolean.valueOf(outbox));
    }

    private static void checkLocation(String location, Position position) {
        if (!location.startsWith("jdbc:") && !location.startsWith("java:")) {
            throw position.error(
                    Errors.BAD_ARGUMENT,
                    "A LOCATION is a JDBC URL, which begins with jdbc:, or a data source's name under java:.");
        }
        if (PASSWORD.matcher(location).find()) {
            throw position.error(
                    Errors.BAD_ARGUMENT,
                    "The LOCATION holds a password, which would be stored and shown as it is. Give that as PASSWORD = '...'.");
        }
    }
}
