package io.parley.itests.tablesync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.examples.tablesync.launcher.Page;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.examples.tablesync.launcher.ServerInstance;
import io.parley.examples.tablesync.launcher.Servers;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the page accepts and refuses. Both servers begin stopped. */
class PageIT {
    private Servers servers;
    private Page page;
    private String host;

    @BeforeEach
    void serve(@TempDir Path directory) throws IOException {
        servers = new Servers(Example.BUILD, directory, Platform.WILDFLY, Platform.WILDFLY);
        page = new Page(servers, List.of("one", "two"));
        host = page.address().getAuthority();
    }

    @AfterEach
    void close() {
        page.close();
        servers.close();
    }

    @Test
    void onlyThePageItselfControlsB() throws IOException {
        assertThat(post("/b/start", host, "other.example", "")).startsWith("HTTP/1.1 403");
        assertThat(post("/b/start", "other.example:80", "other.example:80", "")).startsWith("HTTP/1.1 403");
        assertThat(servers.b().state()).isEqualTo(ServerInstance.State.STOPPED);

        assertThat(post("/b/start", host, host, "")).startsWith("HTTP/1.1 200");
        assertThat(servers.b().state()).isEqualTo(ServerInstance.State.STARTING);
        assertThat(post("/b/kill", host, host, "")).startsWith("HTTP/1.1 200");
        assertThat(servers.b().state()).isEqualTo(ServerInstance.State.STOPPED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[null]", "[[null]]", "[[\"1\", \"2\", \"3\"]]"})
    void malformedRowsAreRefused(String json) throws IOException {
        assertThat(post("/rows", host, host, json)).startsWith("HTTP/1.1 400").contains("up to 2 strings");
    }

    @Test
    void aRowThatCannotBeAddedSaysWhy() throws IOException {
        assertThat(post("/rows", host, host, "[[\"1\", \"2\"]]"))
                .startsWith("HTTP/1.1 502")
                .contains("Server A does not answer");
    }

    /** By hand, since HttpClient will not send a Host header of our choosing. */
    private String post(String path, String hostHeader, String origin, String body) throws IOException {
        try (Socket socket = new Socket(page.address().getHost(), page.address().getPort())) {
            String request =
                    "POST %s HTTP/1.1\r\nHost: %s\r\nOrigin: http://%s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s";
            socket.getOutputStream()
                    .write(request.formatted(path, hostHeader, origin, body.length(), body)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
