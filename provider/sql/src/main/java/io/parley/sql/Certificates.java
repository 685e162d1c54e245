package io.parley.sql;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.KeyStatement;
import io.parley.engine.catalog.KeyStatement.KeyClause;
import io.parley.engine.catalog.KeyStatement.Material;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.Errors;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the statements on master keys and certificates. */
final class Certificates {
    private static final int MAX_SUBJECT_CHARS = 4096;
    private static final List<String> DATES = List.of("uuuuMMdd", "uuuu-M-d", "M/d/uuuu", "uuuu/M/d");

    private final String origin;

    Certificates(String origin) {
        this.origin = origin;
    }

    /** Null if it is another statement. */
    @Nullable
    KeyStatement read(BrokerSqlParser.StatementContext context) {
        if (context instanceof BrokerSqlParser.CreateMasterKeyContext key) {
            return new KeyStatement.CreateMasterKey(key.STRING() == null ? null : Names.string(key.STRING()));
        } else if (context instanceof BrokerSqlParser.OpenMasterKeyContext key) {
            return new KeyStatement.OpenMasterKey(Names.string(key.STRING()));
        } else if (context instanceof BrokerSqlParser.BackupCertificateContext backup) {
            return new KeyStatement.BackupCertificate(
                    Names.of(backup.name()), Names.string(backup.STRING()), clause(backup.privateKey()));
        }
        return context instanceof BrokerSqlParser.CreateCertificateContext certificate ? created(certificate) : null;
    }

    static Statement altered(BrokerSqlParser.AlterCertificateContext context) {
        return new Statement.Alter(
                Kind.CERTIFICATE,
                Names.of(context.name()),
                before -> ((Definition.Certificate) before)
                        .with(
                                ((Definition.Certificate) before).owner(),
                                Names.isOn(context.activeForDialog().onOff())));
    }

    private KeyStatement created(BrokerSqlParser.CreateCertificateContext context) {
        String name = Names.of(context.name());
        boolean active = context.activeForDialog() == null
                || Names.isOn(context.activeForDialog().onOff());
        BrokerSqlParser.CertificateSourceContext source = context.certificateSource();
        if (source != null) {
            return new KeyStatement.CreateCertificate(
                    name,
                    Names.owner(context.owner()),
                    material(source.material()),
                    "",
                    0,
                    0,
                    clause(source.privateKey()),
                    active);
        }
        String subject = "";
        long fromMillis = 0;
        long untilMillis = 0;
        for (var option : context.newCertificate().certificateOption()) {
            switch (option.start.getType()) {
                case BrokerSqlLexer.SUBJECT -> subject = Names.string(option.STRING());
                case BrokerSqlLexer.START_DATE -> fromMillis = time(option);
                default -> untilMillis = time(option);
            }
        }
        if (subject.isBlank() || subject.length() > MAX_SUBJECT_CHARS) {
            throw Names.position(origin, context.start)
                    .error(
                            Errors.SYNTAX,
                            "A new certificate needs a SUBJECT of 1 to " + MAX_SUBJECT_CHARS + " characters.");
        }
        var password = context.newCertificate().STRING();
        return new KeyStatement.CreateCertificate(
                name,
                Names.owner(context.owner()),
                null,
                subject,
                fromMillis,
                untilMillis,
                password == null ? null : new KeyClause(null, null, Names.string(password)),
                active);
    }

    private @Nullable KeyClause clause(BrokerSqlParser.@Nullable PrivateKeyContext context) {
        if (context == null) {
            return null;
        }
        Material material = null;
        String decryption = null;
        String encryption = null;
        for (var option : context.keyOption()) {
            switch (option.start.getType()) {
                case BrokerSqlLexer.DECRYPTION -> decryption = Names.string(option.STRING());
                case BrokerSqlLexer.ENCRYPTION -> encryption = Names.string(option.STRING());
                default -> material = material(option.material());
            }
        }
        return new KeyClause(material, decryption, encryption);
    }

    private static Material material(BrokerSqlParser.MaterialContext context) {
        if (context.HEX() == null) {
            return new Material(Names.string(context.STRING()), null);
        }
        String digits = context.HEX().getText().substring(2);
        return new Material(null, HexFormat.of().parseHex(digits.length() % 2 == 0 ? digits : "0" + digits));
    }

    /** In UTC. */
    private long time(BrokerSqlParser.CertificateOptionContext option) {
        String text = Names.string(option.STRING()).strip().replace('T', ' ');
        DateTimeParseException last = null;
        for (String date : DATES) {
            try {
                TemporalAccessor time = DateTimeFormatter.ofPattern(date + "[ H:mm[:ss[.SSS]]]", Locale.ROOT)
                        .withResolverStyle(ResolverStyle.STRICT)
                        .parseBest(text, LocalDateTime::from, LocalDate::from);
                return Math.max(
                        1,
                        (time instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) time)
                                .toInstant(ZoneOffset.UTC)
                                .toEpochMilli());
            } catch (DateTimeParseException e) {
                last = e;
            }
        }
        throw Names.position(origin, option.start)
                .error(
                        Errors.SYNTAX,
                        "'" + requireNonNull(last).getParsedString()
                                + "' is not a date. Write it as 20301231, 2030-12-31 or 12/31/2030.");
    }
}
