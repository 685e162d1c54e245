package io.parley.content.security;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.catalog.Definition;
import io.parley.wire.Certificates;
import io.parley.wire.PrivateKeys;
import io.parley.wire.Vault;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;

/** The certificates and private keys of the catalog, as the JDK's objects. */
public final class StoredKeys {
    static final String UNUSABLE =
            "the master key cannot be opened with this instance's service key. Restore that file, or run OPEN MASTER KEY DECRYPTION BY PASSWORD.";

    private StoredKeys() {}

    public static X509Certificate certificateOf(Definition.Certificate stored) throws GeneralSecurityException {
        return (X509Certificate)
                Certificates.parse(Base64.getDecoder().decode(stored.encoded())).get(0);
    }

    public static PrivateKey privateKeyOf(Definition.Certificate stored, Definition.MasterKey masterKey, Vault vault)
            throws GeneralSecurityException {
        return PrivateKeys.decode(Vault.decrypt(open(masterKey, vault), requireNonNull(stored.privateKey())));
    }

    static byte[] open(Definition.MasterKey masterKey, Vault vault) throws GeneralSecurityException {
        try {
            return vault.unlock(masterKey.byServiceKey());
        } catch (GeneralSecurityException e) {
            throw new GeneralSecurityException(UNUSABLE, e);
        }
    }
}
