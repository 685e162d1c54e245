package io.parley.content.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Opening;
import io.parley.protocol.link.Packet;
import io.parley.protocol.link.Packet.Introduction;
import io.parley.protocol.link.Packet.Seal;
import io.parley.protocol.link.Sealing;
import io.parley.wire.PrivateKeys;
import io.parley.wire.Vault;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.interfaces.ECPublicKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;

/** Encrypts and authenticates the packets of a secured dialog, from end to end. docs/security.md has the scheme. Thread-safe. */
public final class Seals {
    private static final int REMEMBERED = 1024;
    private static final int SECRET_BYTES = 32;
    private static final int WRAPPED_BYTES = 40;
    private static final OAEPParameterSpec OAEP =
            new OAEPParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, PSource.PSpecified.DEFAULT);

    private final Vault vault;

    /** Each fragment and retry of a first message repeats its introduction, which costs public-key work on both sides. */
    private final Map<Sealing, Introduction> made = new ConcurrentHashMap<>();

    private final Map<List<Object>, String> understood = new ConcurrentHashMap<>();

    /** A packet in the clear, and the secret that it was sealed with. */
    public record Opened(Packet packet, String secret) {}

    public Seals(Vault vault) {
        this.vault = vault;
    }

    public Packet seal(Packet packet, Sealing sealing) throws GeneralSecurityException {
        byte[] secret = vault.unlock(sealing.secret());
        Introduction introduction = sealing.recipient() == null ? null : made.get(sealing);
        if (introduction == null && sealing.recipient() != null) {
            introduction = introduce(secret, sealing.recipient(), sealing, addresseeOf(packet));
            remember(made, sealing, introduction);
        }
        Seal seal = new Seal(Vault.nonce(), introduction);
        return packet.with(crypt(Cipher.ENCRYPT_MODE, secret, packet, seal), seal);
    }

    public Opened open(Packet packet, Opening opening) throws GeneralSecurityException {
        Seal seal = requireNonNull(packet.seal());
        String secret = opening instanceof Opening.Known known
                ? known.secret()
                : secretOf(requireNonNull(seal.introduction()), (Opening.Introduced) opening, addresseeOf(packet));
        // An introduction that was not checked must not be believed if its endpoint goes meanwhile.
        Seal checked = opening instanceof Opening.Known ? new Seal(seal.nonce(), null) : seal;
        return new Opened(packet.with(crypt(Cipher.DECRYPT_MODE, vault.unlock(secret), packet, seal), checked), secret);
    }

    private static byte[] crypt(int mode, byte[] secret, Packet packet, Seal seal) throws GeneralSecurityException {
        byte[] key = Vault.hmac(
                secret, (addresseeOf(packet).initiator() ? "to the initiator" : "to the target").getBytes(UTF_8));
        // All but what forwarders change.
        byte[] header = new Packet(packet.frame(), new byte[0], 0, packet.stamp(), 0, seal).encode();
        return Vault.gcm(mode, key, seal.nonce(), header, packet.content());
    }

    private Introduction introduce(byte[] secret, Definition.Certificate recipient, Sealing sealing, Frame.Addressee to)
            throws GeneralSecurityException {
        byte[] hidden = hide(secret, StoredKeys.certificateOf(recipient).getPublicKey());
        Definition.Certificate signer = sealing.signer();
        return new Introduction(
                recipient.fingerprint(),
                hidden,
                signer == null ? null : signer.fingerprint(),
                signer == null
                        ? new byte[0]
                        : PrivateKeys.sign(
                                StoredKeys.privateKeyOf(signer, requireNonNull(sealing.masterKey()), vault),
                                signedText(to, recipient.fingerprint(), hidden)));
    }

    private String secretOf(Introduction introduction, Opening.Introduced keys, Frame.Addressee to)
            throws GeneralSecurityException {
        List<Object> identity =
                List.of(to, keys, ByteBuffer.wrap(introduction.secret()), ByteBuffer.wrap(introduction.signature()));
        String known = understood.get(identity);
        if (known != null) {
            return known;
        }
        if (keys.signer() != null
                && !PrivateKeys.verify(
                        StoredKeys.certificateOf(keys.signer()).getPublicKey(),
                        signedText(to, introduction.recipient(), introduction.secret()),
                        introduction.signature())) {
            throw new SignatureException("the signature is not its certificate's");
        }
        byte[] secret =
                reveal(introduction.secret(), StoredKeys.privateKeyOf(keys.recipient(), keys.masterKey(), vault));
        if (secret.length != SECRET_BYTES) {
            throw new GeneralSecurityException("the secret has " + secret.length + " bytes");
        }
        String locked = vault.lock(secret);
        remember(understood, identity, locked);
        return locked;
    }

    private static byte[] hide(byte[] secret, PublicKey recipient) throws GeneralSecurityException {
        if (!(recipient instanceof ECPublicKey curve)) {
            return rsa(Cipher.ENCRYPT_MODE, recipient, secret);
        }
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(curve.getParams());
        KeyPair passing = generator.generateKeyPair();
        byte[] shown = passing.getPublic().getEncoded();
        return ByteBuffer.allocate(WRAPPED_BYTES + shown.length)
                .put(Vault.wrap(Cipher.ENCRYPT_MODE, agree(passing.getPrivate(), recipient, shown), secret))
                .put(shown)
                .array();
    }

    private static byte[] reveal(byte[] hidden, PrivateKey own) throws GeneralSecurityException {
        if (!own.getAlgorithm().equals("EC")) {
            return rsa(Cipher.DECRYPT_MODE, own, hidden);
        }
        byte[] shown = Arrays.copyOfRange(hidden, Math.min(WRAPPED_BYTES, hidden.length), hidden.length);
        return Vault.wrap(
                Cipher.DECRYPT_MODE,
                agree(own, KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(shown)), shown),
                Arrays.copyOf(hidden, WRAPPED_BYTES));
    }

    private static byte[] agree(PrivateKey own, PublicKey other, byte[] salt) throws GeneralSecurityException {
        KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
        agreement.init(own);
        agreement.doPhase(other, true);
        return Vault.hmac(salt, agreement.generateSecret());
    }

    private static byte[] rsa(int mode, java.security.Key key, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("RSA/ECB/OAEPPadding");
        cipher.init(mode, key, OAEP);
        return cipher.doFinal(input);
    }

    private static byte[] signedText(Frame.Addressee to, String recipient, byte[] hidden) {
        return ("parley dialog " + to.conversation() + " " + recipient + " "
                        + HexFormat.of().formatHex(hidden))
                .getBytes(UTF_8);
    }

    private static Frame.Addressee addresseeOf(Packet packet) {
        return ((Frame.Addressed) packet.frame()).to();
    }

    private static <K, V> void remember(Map<K, V> cache, K key, V value) {
        if (cache.size() >= REMEMBERED) {
            cache.clear();
        }
        cache.put(key, value);
    }
}
