package io.parley.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.wire.Identity;
import io.parley.wire.PrivateKeys;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class KeyFilesTest extends TwoSites {
    private static final String PASSWORD = "file secret";

    private KeyPair rsa;
    private X509Certificate certificate;

    @BeforeEach
    void makeAKeyElsewhere() throws Exception {
        Path file = directory.resolve("made.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-dname",
                        "CN=elsewhere",
                        "-alias",
                        "key",
                        "-startdate",
                        "-1d",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        Identity made = Identity.decode(Files.readAllBytes(file), PASSWORD);
        certificate = made.certificate();
        rsa = new KeyPair(certificate.getPublicKey(), made.key());
        Files.write(a.certificate(), certificate.getEncoded());
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN " + label + "-----\r\n" + Base64.getMimeEncoder().encodeToString(content) + "\r\n-----END "
                + label + "-----\r\n";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FILE = '../../made.p12' WITH FORMAT = 'PFX', PRIVATE KEY (DECRYPTION BY PASSWORD = 'file secret')",
                "FILE = '../../a.cer' WITH PRIVATE KEY (FILE = '../../locked.pem', DECRYPTION BY PASSWORD = 'file secret')",
                "FILE = '../../both.pem' WITH PRIVATE KEY (FILE = '../../both.pem')"
            })
    void existingMaterialAuthenticatesAndIsNeverStoredInTheClear(String source) throws Exception {
        Files.write(directory.resolve("locked.pem"), PrivateKeys.pem(rsa.getPrivate(), PASSWORD));
        Files.writeString(
                directory.resolve("both.pem"),
                pem("CERTIFICATE", certificate.getEncoded())
                        + pem("PRIVATE KEY", rsa.getPrivate().getEncoded()),
                StandardCharsets.UTF_16);
        a.execute("USE master CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'master secret' CREATE CERTIFICATE own FROM "
                + source);
        a.listen("CERTIFICATE own");
        b.secure().trust(a);
        a.trust(b);
        assertDelivers("with an RSA key");

        a.close();
        byte[] key = rsa.getPrivate().getEncoded();
        // Three alignments, since the key could start anywhere in a Base64 text.
        List<String> secrets =
                new ArrayList<>(List.of(new String(key, key.length - 40, 32, ISO_8859_1), PASSWORD, "master secret"));
        IntStream.range(0, 3)
                .forEach(shift -> secrets.add(Base64.getEncoder()
                        .encodeToString(Arrays.copyOfRange(key, key.length - 40 + shift, key.length - 10 + shift))));
        try (Stream<Path> files = Files.walk(a.directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String content = Files.readString(file, ISO_8859_1);
                assertThat(secrets).as(file.toString()).noneMatch(content::contains);
            }
        }
        a.start();
        assertDelivers("after a restart");
    }

    @Test
    void badMaterialIsRefusedWithItsCause() {
        Map.of(
                        "CREATE CERTIFICATE c WITH SUBJECT = 's'", "CREATE MASTER KEY",
                        "CREATE CERTIFICATE c FROM FILE = 'none.cer'", "none.cer cannot be used",
                        "CREATE CERTIFICATE c FROM FILE = '../../made.p12'", "for PKCS #12, add WITH PRIVATE KEY",
                        "CREATE CERTIFICATE c FROM FILE = '../../made.p12' WITH PRIVATE KEY (DECRYPTION BY PASSWORD = 'no')",
                                "its password",
                        "CREATE CERTIFICATE c FROM FILE = '../../a.cer' BACKUP CERTIFICATE c TO FILE = '../../made.p12'",
                                "exists already")
                .forEach((statement, cause) -> {
                    a.execute("CREATE DATABASE d");
                    assertThatThrownBy(() -> a.execute("USE d " + statement)).hasMessageContaining(cause);
                    a.execute("DROP DATABASE d");
                });
    }

    @Test
    void aLostServiceKeyIsNamedAndTheMasterKeysPasswordMendsIt() throws IOException {
        Files.delete(a.certificate());
        connect();
        a.close();
        Files.delete(a.directory.resolve("certs/service.key"));
        Files.delete(a.directory.resolve("certs/instance.p12"));
        a.start();
        a.order("waiting");
        a.awaitStatus("OPEN MASTER KEY");

        a.execute("USE master OPEN MASTER KEY DECRYPTION BY PASSWORD = 'master secret'");
        assertThat(b.orders(1)).containsExactly("waiting");
    }
}
