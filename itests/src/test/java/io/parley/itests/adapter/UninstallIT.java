package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.testkit.Loopback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** {@code parley install --uninstall}. */
class UninstallIT {
    @TempDir
    Path base;

    @ParameterizedTest
    @ValueSource(strings = {"payara", "standalone.xml", "standalone-full.xml"})
    void itPutsBackWhatTheInstallationChanged(String stock) throws Exception {
        try (Database database = new Database(Database.Access.H2, false);
                ServerUnderTest server = stock.equals("payara")
                        ? new PayaraServer(base.resolve("domain"), database)
                        : new WildFlyServer(base, stock, xml -> xml)) {
            List<String> before = settingsOf(server);
            server.installWith("--default", "--set", "metrics=127.0.0.1:" + Loopback.freePort());
            assertThat(settingsOf(server)).isNotEqualTo(before);

            assertThat(server.installWith("--uninstall")).contains("Parley is uninstalled");
            assertThat(settingsOf(server)).containsExactlyInAnyOrderElementsOf(before);
            try (Stream<Path> files = Files.walk(base)) {
                assertThat(files.map(file -> file.getFileName().toString()))
                        .doesNotContain(
                                "parley-api.jar",
                                "parley-adapter.jar",
                                server.configuration().getFileName() + ".parley-undo");
            }
            assertThat(server.installWith("--uninstall")).startsWith("Parley is not installed");
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(Platform.class)
    void aRunningServerGoesOnWithoutIt(Platform platform) throws Exception {
        try (Database database = new Database(Database.Access.H2, false);
                ServerUnderTest server = ServerUnderTest.of(platform, database)) {
            server.start();
            server.install();

            assertThat(server.installWith("--uninstall")).contains("Parley is uninstalled");
            assertThat(settingsOf(server)).noneMatch(setting -> setting.matches(".*=\"(java:/|io[.])?parley.*"));
            assertThat(server.hasBooted()).isTrue();
            EmbeddedBroker.open(server.data()).close();
        }
    }

    /** Each attribute with its element, since a server's tool writes the file in a layout of its own. */
    private static List<String> settingsOf(ServerUnderTest server) throws Exception {
        NodeList all = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(server.configuration().toFile())
                .getElementsByTagName("*");
        List<String> settings = new ArrayList<>();
        for (int i = 0; i < all.getLength(); i++) {
            Element element = (Element) all.item(i);
            for (int at = 0; at < element.getAttributes().getLength(); at++) {
                settings.add(
                        element.getTagName() + " " + element.getAttributes().item(at));
            }
        }
        return settings;
    }
}
