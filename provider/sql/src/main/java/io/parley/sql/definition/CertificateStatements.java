package io.parley.sql.definition;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.KeyStatement;
import io.parley.protocol.catalog.KeyStatement.KeyClause;
import io.parley.protocol.catalog.KeyStatement.Material;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.Errors;
import io.parley.sql.BrokerSqlLexer;
import io.parley.sql.BrokerSqlParser;
import io.parley.sql.Identifiers;
import io.parley.sql.Position;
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
final class CertificateStatements {
    private static final int MAX_SUBJECT_CHARS = 4096;
    private static final List<String> DATES = List.of("uuuuMMdd", "uuuu-M-d", "M/d/uuuu", "uuuu/M/d");

    /** Null if it is another statement. */
    @Nullable
    KeyStatement read(BrokerSqlParser.StatementContext context) {
        if (context instanceof BrokerSqlParser.CreateMasterKeyContext key) {
            return new KeyStatement.CreateMasterKey(key.STRING() == null ? null : Identifiers.string(key.STRING()));
        } else if (context instanceof BrokerSqlParser.OpenMasterKeyContext key) {
            return new KeyStatement.OpenMasterKey(Identifiers.string(key.STRING()));
        } else if (context instanceof BrokerSqlParser.AlterMasterKeyContext key && key.STRING() != null) {
            return new KeyStatement.AlterMasterKey(
                    key.DROP() == null ? Identifiers.string(key.STRING()) : null, key.REGENERATE() != null);
        } else if (context instanceof BrokerSqlParser.BackupMasterKeyContext key) {
            return new KeyStatement.BackupMasterKey(
                    Identifiers.string(key.STRING(0)), Identifiers.string(key.STRING(1)));
        } else if (context instanceof BrokerSqlParser.RestoreMasterKeyContext key) {
            return new KeyStatement.RestoreMasterKey(
                    Identifiers.string(key.STRING(0)),
                    Identifiers.string(key.STRING(1)),
                    Identifiers.string(key.STRING(2)),
                    key.FORCE() != null);
        } else if (context instanceof BrokerSqlParser.AlterCertificateContext altered && altered.privateKey() != null) {
            return new KeyStatement.AlterPrivateKey(
                    Identifiers.of(altered.name()), requireNonNull(clause(altered.privateKey())));
        } else if (context instanceof BrokerSqlParser.BackupCertificateContext backup) {
            return new KeyStatement.BackupCertificate(
                    Identifiers.of(backup.name()), Identifiers.string(backup.STRING()), clause(backup.privateKey()));
        }
        return context instanceof BrokerSqlParser.CreateCertificateContext certificate ? created(certificate) : null;
    }

    static Statement altered(BrokerSqlParser.AlterCertificateContext context) {
        return new Statement.Alter(Kind.CERTIFICATE, Identifiers.of(context.name()), definition -> {
            Definition.Certificate before = (Definition.Certificate) definition;
            return context.REMOVE() != null
                    ? before.withKey(null, false)
                    : before.with(
                            before.owner(),
                            Identifiers.isOn(context.activeForDialog().onOff()));
        });
    }

    /** The service key always protects a master key, so adding that changes nothing. */
    static Statement altered(BrokerSqlParser.AlterMasterKeyContext context) {
        if (context.ADD() == null) {
            throw Position.of(context.start)
                    .error(
                            Errors.UNSUPPORTED,
                            "The broker needs its service key to open a master key. Keep that file elsewhere with the option keyFile.");
        }
        return new Statement.Alter(Kind.MASTER_KEY, Definition.MasterKey.NAME, before -> before);
    }

    private KeyStatement created(BrokerSqlParser.CreateCertificateContext context) {
        String name = Identifiers.of(context.name());
        boolean active = context.activeForDialog() == null
                || Identifiers.isOn(context.activeForDialog().onOff());
        BrokerSqlParser.CertificateSourceContext source = context.certificateSource();
        if (source != null) {
            return new KeyStatement.CreateCertificate(
                    name,
                    Identifiers.owner(context.owner()),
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
                case BrokerSqlLexer.SUBJECT -> subject = Identifiers.string(option.STRING());
                case BrokerSqlLexer.START_DATE -> fromMillis = time(option);
                default -> untilMillis = time(option);
            }
        }
        if (subject.isBlank() || subject.length() > MAX_SUBJECT_CHARS) {
            throw Position.of(context.start)
                    .error(
                            Errors.SYNTAX,
                            "A new certificate needs a SUBJECT of 1 to " + MAX_SUBJECT_CHARS + " characters.");
        }
        var password = context.newCertificate().STRING();
        return new KeyStatement.CreateCertificate(
                name,
                Identifiers.owner(context.owner()),
                null,
                subject,
                fromMillis,
                untilMillis,
                password == null ? null : new KeyClause(null, null, Identifiers.string(password)),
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
                case BrokerSqlLexer.DECRYPTION -> decryption = Identifiers.string(option.STRING());
                case BrokerSqlLexer.ENCRYPTION -> encryption = Identifiers.string(option.STRING());
                default -> material = material(option.material());
            }
        }
        return new KeyClause(material, decryption, encryption);
    }

    private static Material material(BrokerSqlParser.MaterialContext context) {
        if (context.HEX() == null) {
            return new Material(Identifiers.string(context.STRING()), null);
        }
        String digits = context.HEX().getText().substring(2);
        return new Material(null, HexFormat.of().parseHex(digits.length() % 2 == 0 ? digits : "0" + digits));
    }

    /** In UTC. */
    private long time(BrokerSqlParser.CertificateOptionContext option) {
        String text = Identifiers.string(option.STRING()).strip().replace('T', ' ');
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
        throw Position.of(option.start)
                .error(
                        Errors.SYNTAX,
                        "'" + requireNonNull(last).getParsedString()
                                + "' is not a date. Write it as 20301231, 2030-12-31 or 12/31/2030.");
    }
}
