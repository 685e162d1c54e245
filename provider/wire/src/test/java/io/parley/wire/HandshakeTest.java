package io.parley.wire;

import static io.parley.wire.Peer.HOST;
import static io.parley.wire.Peer.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Instant;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest extends TwoPeers {
    @Test
    void eachRefusalSaysWhatToCopyAndCopyingMendsIt() throws Exception {
        start(WireLimits.DEFAULT);
        String copyTheirs = a.credentials.trustedFolder().toString();
        String copyOurs = a.credentials.certificateFile().toString();

        assertThat(a.failToDial(HOST, b.port))
                .contains("route: ", HOST + ":" + b.port, "CN=parley-", b.credentials.fingerprint())
                .contains(copyTheirs, copyOurs);
        assertThat(next(b.refusals))
                .contains(
                        a.credentials.fingerprint(),
                        b.credentials.trustedFolder().toString());

        a.trust(b);
        assertThat(a.failToDial(HOST, b.port))
                .contains("it does not trust this instance's", copyOurs)
                .doesNotContain(copyTheirs);
        assertThat(b.failToDial(HOST, a.port)).contains("is not trusted here").doesNotContain("Also");
        assertThat(a.ups).isEmpty();
        assertThat(b.ups).isEmpty();

        b.trust(a);
        PeerLink dialled = a.linkTo(b);
        PeerLink accepted = next(b.ups);
        assertThat(dialled.tag()).isEqualTo("route");
        assertThat(dialled.peer()).isEqualTo("friend.pem at " + HOST + ":" + b.port);
        assertThat(accepted.tag()).isNull();
        assertThat(accepted.login()).isEqualTo("friend");

        Files.delete(b.credentials.trustedFolder().resolve("friend.pem"));
        assertThat(a.failToDial(HOST, b.port)).contains("it does not trust");
    }

    @Test
    void anUntrustedPeerThatCarriesOnIsNotHeard() throws Exception {
        start(WireLimits.DEFAULT);
        try (Socket socket = a.say(b, preambleAndFrame(1))) {
            assertThat(next(b.refusals)).contains("is not trusted here");
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        b.close();
        assertThat(b.ups).isEmpty();
        assertThat(b.frames).isEmpty();
    }

    @Test
    void anExpiredCertificateIsNamedOnBothSides() throws Exception {
        Identity old = Identity.generate(Instant.parse("2001-01-01T00:00:00Z"), Instant.parse("2002-01-01T00:00:00Z"));
        Files.write(Files.createDirectory(dir.resolve("a")).resolve("instance.p12"), old.encode("parley"));
        startTrusting(WireLimits.DEFAULT);

        assertThat(a.failToDial(HOST, b.port)).contains("expired", "2002-01-01", "instance.p12");
        assertThat(next(b.refusals)).contains("expired at 2002-01-01", "friend.pem");
    }

    @Test
    void otherProtocolsAndVersionsAreNamed() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        try (Socket socket = a.say(b, new Preamble(Preamble.MAGIC, 2, 1).encode())) {
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
            assertThat(next(b.refusals)).contains("protocol version 2", "Upgrade");
        }
        try (Socket socket = a.say(b, "GET / HTTP/1.1\r\n".getBytes(UTF_8))) {
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
            assertThat(next(b.refusals)).contains("not a Parley peer");
        }
        try (ServerSocket web = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            a.transport.dial(HOST, web.getLocalPort(), "web");
            try (Socket socket = web.accept()) {
                socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                assertThat(next(a.failedDials)).contains("not a Parley peer");
            }
        }
        assertThat(b.ups).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oldTlsAndAMissingCertificateAreRefused(boolean oldTls) throws Exception {
        startTrusting(WireLimits.DEFAULT);
        try (var socket = (SSLSocket) a.scripted(b, oldTls).getSocketFactory().createSocket(HOST, b.port)) {
            socket.setEnabledProtocols(new String[] {oldTls ? "TLSv1.2" : "TLSv1.3"});
            assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(IOException.class);
        }
        assertThat(next(b.refusals)).contains("mutual TLS 1.3 failed");
    }

    @Test
    void unreachableAddressesAreNamed() throws Exception {
        start(WireLimits.DEFAULT);
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(HOST, 0));
            assertThat(a.failToDial(HOST, notListening.getLocalPort())).contains("Connection refused", "is running");
        }
        // A malformed literal fails without a DNS query.
        assertThat(a.failToDial("[nowhere]", 1)).contains("[nowhere]:1", "unknown host");
        assertThat(a.failToDial(HOST, 70_000)).contains("no such port");

        a.close();
        assertThat(a.failedDials).isEmpty();
    }

    @Test
    void aPortInUseIsNamedAndCanBeGivenUp() throws Exception {
        start(WireLimits.DEFAULT);
        assertThatThrownBy(() -> a.transport.listen(HOST, b.port))
                .hasMessageContainingAll(HOST + ":" + b.port, "in use", "choose another port");
        b.transport.stopListening(new InetSocketAddress(HOST, b.port));
        assertThat(a.transport.listen(HOST, b.port).getPort()).isEqualTo(b.port);
    }

    @Test
    void aPortIsFreeAsSoonAsListeningHasStopped() throws Exception {
        start(WireLimits.DEFAULT);
        for (int round = 0; round < 500; round++) {
            InetSocketAddress address = a.transport.listen(HOST, 0);
            a.transport.stopListening(address);
            try (ServerSocket next = new ServerSocket(address.getPort(), 1, address.getAddress())) {
                assertThat(next.getLocalSocketAddress()).isEqualTo(address);
            }
        }
    }

    @Test
    void aHandshakeThatStallsTimesOutOnEitherSide() throws Exception {
        start(new WireLimits(200, 5000, 6, 8, 8, 100));
        try (Socket silent = new Socket(HOST, b.port);
                ServerSocket mute = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            assertThat(a.failToDial(HOST, mute.getLocalPort())).contains("did not finish the handshake");
            assertThat(next(b.refusals)).contains("did not finish the handshake");
            silent.setSoTimeout(20_000);
            silent.getInputStream().readAllBytes();
        }
    }

    @Test
    void handshakesAndLinksAreCapped() throws Exception {
        startTrusting(new WireLimits(20_000, 5000, 6, 1, 2, 100));
        try (Socket stalled = a.say(b, new byte[0])) {
            a.failToDial(HOST, b.port);
            assertThat(next(b.refusals)).contains("already in their handshake");
            stalled.shutdownOutput();
            next(b.refusals);
        }
        for (int i = 0; i < 2; i++) {
            a.linkTo(b);
            next(b.ups);
        }
        a.failToDial(HOST, b.port);
        assertThat(next(b.refusals)).contains("limit of 2 links");
    }
}
