package io.parley.content.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Definition.MasterKey;
import io.parley.protocol.catalog.KeyStatement;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.ScriptText;
import io.parley.wire.Vault;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements on a database's master key, as plain definitions. */
final class MasterKeys {
    private static final String FILE_MARK = "parley master key 1 ";

    private final Vault vault;
    private final @Nullable MasterKey present;
    private final List<Definition> certificates;

    MasterKeys(Vault vault, @Nullable MasterKey present, List<Definition> certificates) {
        this.vault = vault;
        this.present = present;
        this.certificates = certificates;
    }

    static byte[] decrypt(String password, @Nullable String locked, String what) {
        try {
            if (locked == null) {
                throw new GeneralSecurityException("it has none");
            }
            return Vault.decrypt(password, locked);
        } catch (GeneralSecurityException e) {
            throw new BrokerException(Errors.WRONG_PASSWORD, "That is not the password of the " + what + ".", e);
        }
    }

    MasterKey require() {
        if (present == null) {
            throw new BrokerException(
                    Errors.NO_MASTER_KEY, "The database has no master key. Run CREATE MASTER KEY first.");
        }
        return present;
    }

    byte[] key() throws GeneralSecurityException {
        return StoredKeys.open(require(), vault);
    }

    Statement create(@Nullable String password) throws GeneralSecurityException {
        return new Statement.Create(protect(vault.unlock(vault.newKey()), password));
    }

    Statement open(String password) {
        return set(new MasterKey(
                vault.lock(decrypt(password, require().byPassword(), "master key")),
                require().byPassword()));
    }

    Statement alter(KeyStatement.AlterMasterKey alter) throws GeneralSecurityException {
        return alter.regenerate()
                ? replace(protect(vault.unlock(vault.newKey()), alter.password()))
                : set(protect(key(), alter.password()));
    }

    byte[] backUp(String password) throws GeneralSecurityException {
        return (FILE_MARK + Vault.encrypt(password, key()) + "\n").getBytes(UTF_8);
    }

    Statement restore(KeyStatement.RestoreMasterKey restore, byte[] file) throws GeneralSecurityException {
        String text = textOf(restore.file(), file);
        if (!text.matches(FILE_MARK + "\\d{1,7}\\$[\\w+/]{22}==\\$[\\w+/]{16}\\.[\\w+/]{64}")) {
            throw new GeneralSecurityException(restore.file() + " was not written by Parley's BACKUP MASTER KEY.");
        }
        MasterKey restored = protect(
                decrypt(restore.filePassword(), text.substring(FILE_MARK.length()), "file"), restore.password());
        return present == null
                ? new Statement.Create(restored)
                : restore.force() && !opens() ? set(restored) : replace(restored);
    }

    /** Empty for what is no text, such as SQL Server's own backup, which saving again would not mend. */
    private static String textOf(String name, byte[] file) {
        try {
            return ScriptText.decode(name, file).strip();
        } catch (BrokerException notText) {
            return "";
        }
    }

    private boolean opens() {
        try {
            return key().length > 0;
        } catch (GeneralSecurityException lost) {
            return false;
        }
    }

    /** With the private keys under it. */
    private Statement replace(MasterKey next) throws GeneralSecurityException {
        List<Statement> statements = new ArrayList<>(List.of(set(next)));
        for (Definition each : certificates) {
            if (each instanceof Definition.Certificate certificate
                    && certificate.privateKey() != null
                    && !certificate.byPassword()) {
                String moved =
                        Vault.encrypt(StoredKeys.open(next, vault), Vault.decrypt(key(), certificate.privateKey()));
                statements.add(new Statement.Alter(
                        Kind.CERTIFICATE,
                        certificate.name(),
                        before -> ((Definition.Certificate) before).withKey(moved, false)));
            }
        }
        return new Statement.Several(statements);
    }

    private MasterKey protect(byte[] key, @Nullable String password) throws GeneralSecurityException {
        return new MasterKey(vault.lock(key), password == null ? null : Vault.encrypt(password, key));
    }

    private static Statement set(MasterKey key) {
        return new Statement.Alter(Kind.MASTER_KEY, MasterKey.NAME, before -> key);
    }
}
