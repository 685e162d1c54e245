package io.parley.protocol.catalog;

import org.jspecify.annotations.Nullable;

/** The statements on master keys and certificates, as parsed. They hold passwords, so are never logged or stored. */
public sealed interface KeyStatement {
    /** CREATE MASTER KEY. */
    record CreateMasterKey(@Nullable String password) implements KeyStatement {}

    /** OPEN MASTER KEY, which also puts it under the present service key. */
    record OpenMasterKey(String password) implements KeyStatement {}

    /** ALTER MASTER KEY: a new password or none, and perhaps a new key. */
    record AlterMasterKey(@Nullable String password, boolean regenerate) implements KeyStatement {}

    /** BACKUP MASTER KEY. */
    record BackupMasterKey(String file, String password) implements KeyStatement {}

    /** RESTORE MASTER KEY. With {@code force}, private keys that the present one cannot open are left as they are. */
    record RestoreMasterKey(String file, String filePassword, String password, boolean force) implements KeyStatement {}

    /** ALTER CERTIFICATE ... WITH PRIVATE KEY: adds the key, or changes what protects it. */
    record AlterPrivateKey(String name, KeyClause key) implements KeyStatement {}

    /** A file, or bytes that the statement gives. */
    record Material(@Nullable String file, byte @Nullable [] bytes) {}

    /** The PRIVATE KEY clause. */
    record KeyClause(
            @Nullable Material material,
            @Nullable String decryptionPassword,
            @Nullable String encryptionPassword) {}

    /** CREATE CERTIFICATE: from a source, or else a new one for the subject. Unset times are 0. */
    record CreateCertificate(
            String name,
            @Nullable String owner,
            @Nullable Material source,
            String subject,
            long fromMillis,
            long untilMillis,
            @Nullable KeyClause key,
            boolean activeForDialogs)
            implements KeyStatement {}

    /** BACKUP CERTIFICATE. */
    record BackupCertificate(
            String name, String file, @Nullable KeyClause key) implements KeyStatement {}
}
