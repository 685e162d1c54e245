package io.parley.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Certificate;
import io.parley.engine.catalog.Definition.MasterKey;
import io.parley.engine.catalog.KeyStatement;
import io.parley.engine.catalog.KeyStatement.KeyClause;
import io.parley.engine.catalog.KeyStatement.Material;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.wire.Certificates;
import io.parley.wire.Credentials;
import io.parley.wire.Identity;
import io.parley.wire.PrivateKeys;
import io.parley.wire.Vault;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does the cryptography and file work of the statements on keys, and leaves plain definitions for the engine. */
final class KeyStatements {
    private static final Statement NOTHING = new Statement.Several(List.of());
    private static final int MAX_FILE_BYTES = 1 << 20;

    /** A peer whose clock is behind must not find a new certificate too early. */
    private static final Duration BACKDATING = Duration.ofDays(1);

    private final Vault vault;
    private final Path folder;

    /** @param folder where relative file names lead */
    KeyStatements(Vault vault, Path folder) {
        this.vault = vault;
        this.folder = folder;
    }

    static boolean usesFiles(KeyStatement statement) {
        return statement instanceof KeyStatement.BackupCertificate
                || (statement instanceof KeyStatement.CreateCertificate create
                        && Stream.of(
                                        create.source(),
                                        create.key() == null
                                                ? null
                                                : create.key().material())
                                .anyMatch(material -> material != null && material.file() != null));
    }

    /** @param deployed whether what exists already is left alone, as a definitions file has it */
    Statement resolve(KeyStatement statement, Function<Kind, List<Definition>> catalog, boolean deployed) {
        MasterKey masterKey =
                (MasterKey) catalog.apply(Kind.MASTER_KEY).stream().findFirst().orElse(null);
        Function<String, Optional<Certificate>> named = name -> catalog.apply(Kind.CERTIFICATE).stream()
                .filter(each -> Kind.CERTIFICATE.key(each.name()).equals(Kind.CERTIFICATE.key(name)))
                .map(Certificate.class::cast)
                .findFirst();
        try {
            if (statement instanceof KeyStatement.CreateMasterKey create) {
                return deployed && masterKey != null ? NOTHING : new Statement.Create(newMasterKey(create.password()));
            } else if (statement instanceof KeyStatement.OpenMasterKey open) {
                MasterKey opened = open(require(masterKey), open.password());
                return new Statement.Alter(Kind.MASTER_KEY, MasterKey.NAME, before -> opened);
            } else if (statement instanceof KeyStatement.CreateCertificate create) {
                return deployed && named.apply(create.name()).isPresent()
                        ? NOTHING
                        : new Statement.Create(create(create, masterKey));
            }
            KeyStatement.BackupCertificate backup = (KeyStatement.BackupCertificate) statement;
            backUp(
                    backup,
                    named.apply(backup.name())
                            .orElseThrow(() -> new BrokerException(
                                    Errors.ALTER_NOT_FOUND,
                                    "The certificate '" + backup.name()
                                            + "' does not exist in this database. Check the name, and USE.")),
                    masterKey,
                    deployed);
            return NOTHING;
        } catch (GeneralSecurityException | IOException e) {
            throw new BrokerException(
                    Errors.BAD_KEY_FILE, "The key or certificate cannot be used: " + e.getMessage(), e);
        }
    }

    private MasterKey newMasterKey(@Nullable String password) throws GeneralSecurityException {
        String locked = vault.newKey();
        return new MasterKey(locked, password == null ? null : Vault.encrypt(password, vault.unlock(locked)));
    }

    private MasterKey open(MasterKey masterKey, String password) {
        return new MasterKey(
                vault.lock(decrypt(password, masterKey.byPassword(), "master key")), masterKey.byPassword());
    }

    private Certificate create(KeyStatement.CreateCertificate create, @Nullable MasterKey masterKey)
            throws GeneralSecurityException, IOException {
        KeyClause clause = create.key();
        X509Certificate certificate;
        PrivateKey key;
        if (create.source() == null) {
            Identity made = generate(create);
            certificate = made.certificate();
            key = made.key();
        } else {
            byte[] source = read(create.source());
            String password = clause == null ? "" : requireNonNullElse(clause.decryptionPassword(), "");
            Identity both =
                    clause != null && clause.material() == null ? bothOf(create.source(), source, password) : null;
            certificate = both == null ? certificateOf(create.source(), source) : both.certificate();
            key = both != null
                    ? both.key()
                    : clause == null ? null : keyOf(requireNonNull(clause.material()), password);
        }
        if (!List.of("RSA", "EC").contains(certificate.getPublicKey().getAlgorithm())) {
            throw new GeneralSecurityException("its key is neither RSA nor EC.");
        }
        if (key != null
                && !(key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())
                        && belongs(key, certificate))) {
            throw new GeneralSecurityException("the private key is not the certificate's.");
        }
        String password = clause == null ? null : clause.encryptionPassword();
        String locked = key == null
                ? null
                : password == null
                        ? Vault.encrypt(StoredKeys.open(require(masterKey), vault), key.getEncoded())
                        : Vault.encrypt(password, key.getEncoded());
        return new Certificate(
                create.name(),
                create.owner(),
                Base64.getEncoder().encodeToString(certificate.getEncoded()),
                Certificates.fingerprint(certificate),
                certificate.getNotBefore().toInstant().toEpochMilli(),
                certificate.getNotAfter().toInstant().toEpochMilli(),
                locked,
                key != null && password != null,
                create.activeForDialogs());
    }

    private static Identity generate(KeyStatement.CreateCertificate create) throws GeneralSecurityException {
        Instant from =
                create.fromMillis() == 0 ? Instant.now().minus(BACKDATING) : Instant.ofEpochMilli(create.fromMillis());
        Instant until = create.untilMillis() == 0
                ? from.plus(Duration.ofDays(366))
                : Instant.ofEpochMilli(create.untilMillis());
        if (!until.isAfter(from)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The certificate's EXPIRY_DATE must be after its START_DATE, " + from + ".");
        }
        return Identity.generate(create.subject(), from, until);
    }

    private static boolean belongs(PrivateKey key, X509Certificate certificate) throws GeneralSecurityException {
        byte[] text = Vault.nonce();
        try {
            return PrivateKeys.verify(certificate.getPublicKey(), text, PrivateKeys.sign(key, text));
        } catch (SignatureException otherSize) {
            return false;
        }
    }

    private void backUp(
            KeyStatement.BackupCertificate backup, Certificate stored, @Nullable MasterKey masterKey, boolean deployed)
            throws GeneralSecurityException, IOException {
        KeyClause clause = backup.key();
        if (clause != null) {
            String file = clause.material() == null ? null : clause.material().file();
            if (file == null
                    || clause.encryptionPassword() == null
                    || clause.encryptionPassword().isEmpty()
                    || stored.privateKey() == null) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "A private key is backed up with FILE and ENCRYPTION BY PASSWORD, from a certificate that has one.");
            }
            PrivateKey key = stored.byPassword()
                    ? PrivateKeys.decode(decrypt(
                            requireNonNullElse(clause.decryptionPassword(), ""), stored.privateKey(), "private key"))
                    : StoredKeys.privateKeyOf(stored, require(masterKey), vault);
            if (!deployed || !Files.exists(pathOf(file))) {
                write(file, PrivateKeys.pem(key, clause.encryptionPassword()), "rw-------");
            }
        }
        write(backup.file(), Base64.getDecoder().decode(stored.encoded()), "rw-r--r--");
    }

    /** Never over another file. */
    private void write(String name, byte[] content, String mode) {
        Path file = pathOf(name);
        try {
            if (!Files.exists(file)) {
                Credentials.write(file, content, mode);
            } else if (Files.size(file) != content.length || !Arrays.equals(Files.readAllBytes(file), content)) {
                throw new FileAlreadyExistsException(file.toString());
            }
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.CANNOT_WRITE_FILE,
                    file
                            + (e instanceof FileAlreadyExistsException
                                    ? " exists already."
                                    : " cannot be written: " + e + ".")
                            + " Choose another name on the broker's machine.",
                    e);
        }
    }

    private byte[] read(Material material) {
        if (material.file() == null) {
            return requireNonNull(material.bytes());
        }
        Path file = pathOf(material.file());
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_FILE_BYTES) {
                throw new IOException("there is no such file of at most 1 MiB on the broker's machine");
            }
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw unusable(material, e, "Check the path.");
        }
    }

    private X509Certificate certificateOf(Material material, byte[] bytes) {
        try {
            return (X509Certificate) Certificates.parse(bytes).get(0);
        } catch (GeneralSecurityException e) {
            throw unusable(
                    material,
                    e,
                    "Give DER or PEM; for PKCS #12, add WITH PRIVATE KEY (DECRYPTION BY PASSWORD = '...').");
        }
    }

    private PrivateKey keyOf(Material material, String password) {
        try {
            return PrivateKeys.parse(read(material), password);
        } catch (GeneralSecurityException | IOException e) {
            throw unusable(
                    material,
                    e,
                    "Give PEM, with its DECRYPTION BY PASSWORD. Convert SQL Server's PVK with openssl rsa -inform PVK.");
        }
    }

    /** PKCS #12, or PEM with both parts. */
    private Identity bothOf(Material material, byte[] bytes, String password) {
        if (bytes.length == 0 || bytes[0] != 0x30) {
            return new Identity(keyOf(material, password), List.of(certificateOf(material, bytes)));
        }
        try {
            return Identity.decode(bytes, password);
        } catch (GeneralSecurityException | IOException e) {
            throw unusable(material, e, "Check that it is PKCS #12, and its password.");
        }
    }

    private BrokerException unusable(Material material, Exception cause, String advice) {
        return new BrokerException(
                Errors.BAD_KEY_FILE,
                (material.file() == null ? "The BINARY value" : pathOf(material.file())) + " cannot be used: "
                        + cause.getMessage() + ". " + advice,
                cause);
    }

    private Path pathOf(String name) {
        try {
            return folder.resolve(name).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new BrokerException(
                    Errors.BAD_KEY_FILE, "'" + name + "' is not a file name: " + e.getReason() + ".", e);
        }
    }

    private static byte[] decrypt(String password, @Nullable String locked, String what) {
        try {
            if (locked == null) {
                throw new GeneralSecurityException("it has none");
            }
            return Vault.decrypt(password, locked);
        } catch (GeneralSecurityException e) {
            throw new BrokerException(Errors.WRONG_PASSWORD, "That is not the password of the " + what + ".", e);
        }
    }

    private static MasterKey require(@Nullable MasterKey masterKey) {
        if (masterKey == null) {
            throw new BrokerException(
                    Errors.NO_MASTER_KEY, "The database has no master key. Run CREATE MASTER KEY first.");
        }
        return masterKey;
    }
}
