package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.Security;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class CredentialsTest {
    @TempDir
    Path dir;

    @Test
    void theIdentityLastsAndItsCertificateFileIsRestored() throws IOException {
        Credentials first = Credentials.open(dir, null);
        byte[] pem = Files.readAllBytes(first.certificateFile());
        Files.writeString(first.certificateFile(), "spoilt");

        assertThat(Credentials.open(dir, null).fingerprint()).isEqualTo(first.fingerprint());
        assertThat(first.certificateFile()).hasBinaryContent(pem);
        assertThat(Security.getProvider("BC")).isNull();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyTheOwnerCanReadTheKey() throws IOException {
        assertThat(Files.getPosixFilePermissions(Credentials.open(dir, null).keyFile()))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aDamagedKeyIsNamedAndNotReplaced() throws IOException {
        Path key = Files.writeString(dir.resolve("instance.p12"), "spoilt");
        assertThatThrownBy(() -> Credentials.open(dir, null)).hasMessageContainingAll(dir.toString(), "instance.p12");
        assertThat(key).hasContent("spoilt");
    }

    @Test
    void trustedFilesMayHaveAnyCommonForm() throws Exception {
        Credentials own = Credentials.open(dir.resolve("own"), null);
        Credentials peer = Credentials.open(dir.resolve("peer"), null);
        String pem = Files.readString(peer.certificateFile());
        String windows = "\uFEFF" + pem.replace("\n", "\r\n");
        Path file = own.trustedFolder().resolve("peer.crt");
        Files.writeString(own.trustedFolder().resolve("cut.pem"), pem.substring(0, 200));
        Files.write(own.trustedFolder().resolve("big.bin"), new byte[(1 << 20) + 1]);
        Files.createFile(own.trustedFolder().resolve("empty.pem"));

        var unknown = own.trusted().judge(peer.certificate(), Instant.now());
        assertThat(unknown.trust()).isEqualTo(Trust.UNKNOWN);
        assertThat(unknown.detail()).contains("cut.pem", "big.bin", "empty.pem");

        for (byte[] form : List.of(
                peer.certificate().getEncoded(),
                windows.getBytes(UTF_8),
                windows.getBytes(UTF_16LE),
                pem.getBytes(UTF_16),
                (Files.readString(own.certificateFile()) + "a note\n" + pem).getBytes(UTF_8))) {
            Files.write(file, form);
            assertThat(own.trusted().judge(peer.certificate(), Instant.now()))
                    .isEqualTo(new Verdict(Trust.TRUSTED, "peer.crt"));
        }
        assertThat(own.trusted().judge(peer.certificate(), Instant.EPOCH).trust())
                .isEqualTo(Trust.OUT_OF_DATE);
    }
}
