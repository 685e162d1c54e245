package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.adapter.app.Bodies;
import io.parley.itests.adapter.app.Echo;
import io.parley.itests.adapter.app.EchoServlet;
import io.parley.itests.adapter.app.IdleBean;
import io.parley.itests.adapter.app.MailboxServlet;
import io.parley.itests.adapter.app.Mistyped;
import io.parley.itests.adapter.app.Misvalued;
import io.parley.itests.adapter.named.Readers;
import io.parley.itests.adapter.visible.SightServlet;
import io.parley.itests.server.ConsoleTour;
import io.parley.testkit.Chromium;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From a stock server that is running, through installation, to good and bad deployments. The last test stops the adapter. */
@ParameterizedClass
@EnumSource(Platform.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DeploymentIT {
    private static final int REDEPLOYMENTS = Integer.getInteger("redeployments", 5);

    private static Database database;
    private static ServerUnderTest server;

    DeploymentIT(Platform platform) {}

    @BeforeParameterizedClassInvocation
    static void installIntoARunningServer(Platform platform) throws IOException {
        database = new Database();
        server = ServerUnderTest.of(platform, database);
        server.start();
        server.install();
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() throws IOException {
        server.close();
        database.close();
    }

    @Test
    void aSecondInstallationChangesNothing() throws IOException {
        assertThat(server.install()).startsWith("Parley is already installed");
    }

    @Test
    void aWrongActivationPropertyFailsTheDeploymentWithTheChoices() {
        assertThatThrownBy(() -> server.deploy(
                        server.export(Deployments.war("mistyped", "").addClass(Mistyped.class))))
                .hasMessageContainingAll(
                        "destinaton does not exist", "Did you mean", "destinationLookup, destinationType");
        assertThatThrownBy(() -> server.deploy(
                        server.export(Deployments.war("misvalued", "").addClass(Misvalued.class))))
                .hasMessageContaining("acknowledgeMode must be Auto-acknowledge or Dups-ok-acknowledge");
    }

    @Test
    void eachBeanReadsWhatItNamesAndHasItsOwnSubscription() throws Exception {
        server.deploy(server.export(Deployments.war("named-1.0", "CREATE TOPIC Bulletins CREATE QUEUE Parcels")
                .addPackage(Readers.class.getPackage())
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.parley.rar\n"))));
        server.undeploy("named-1.0.war");
        sql("SEND TO TOPIC Bulletins ('1') SEND TO TOPIC Bulletins ('2') SEND TO QUEUE Parcels ('3')");
        server.deploy(server.export(Deployments.war("named-1.0", "CREATE TOPIC Bulletins CREATE QUEUE Parcels")
                .addPackage(Readers.class.getPackage())
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.parley.rar\n"))));
        await().atMost(ServerUnderTest.PATIENCE)
                .untilAsserted(() -> assertThat(sql("SELECT name, messages FROM sys.dm_broker_queue_stats"))
                        .contains("SeenByFirst,2", "SeenBySecond,2", "SeenByMapped,1"));
        server.undeploy("named-1.0.war");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anApplicationSeesTheApiAndNoLibraryOfTheAdapters(boolean withBean) throws Exception {
        String name = "sight" + withBean;
        WebArchive war = Deployments.war(name, Deployments.text("mailbox.sql")).addClass(SightServlet.class);
        server.deploy(server.export(withBean ? war.addClass(IdleBean.class) : war));
        // Payara shows a bean's application every class of its adapter, so there only the names keep them apart.
        String classes = Stream.of(
                        "io.parley.api.Dialogs",
                        withBean ? "none" : "io.parley.jms.Failures",
                        "io.netty.buffer.ByteBuf",
                        "org.slf4j.Logger",
                        "io.micrometer.core.instrument.Meter",
                        "org.bouncycastle.asn1.ASN1Object",
                        "org.postgresql.Driver")
                .collect(Collectors.joining("&class="));
        String seen = server.get("/" + name + "/sight?class=" + classes);
        server.undeploy(name + ".war");

        assertThat(seen).isEqualTo("[io.parley.api.Dialogs]");
    }

    private static String sql(String text) throws IOException {
        return ServerUnderTest.parley(
                List.of("sql", "--data", server.data().toString(), "--format", "csv", "-Q", text));
    }

    @Test
    void aMalformedDefinitionsFileFailsTheDeployment() {
        assertThatThrownBy(() -> server.deploy(mailbox("QUEUE Letters;", "QUEUE Letters WITH STATUS = SOMETIMES;")))
                .hasMessageContainingAll("META-INF/parley.sql, line 4", "SOMETIMES");
    }

    @Test
    void aChangedContractFailsTheDeploymentAndLeavesWaitingMessagesAlone() throws Exception {
        server.deploy(mailbox("", ""));
        post("mailbox", "before");
        server.undeploy("mailbox.war");
        assertThatThrownBy(() -> server.deploy(mailbox("SENT BY INITIATOR", "SENT BY ANY")))
                .hasMessageContainingAll("META-INF/parley.sql, line 3", "SENT BY INITIATOR", "SENT BY ANY");

        server.deploy(mailbox("", ""));
        post("mailbox", "after");
        assertThat(List.of(server.get("/mailbox/letters"), server.get("/mailbox/letters")))
                .containsExactly("before", "after");
        server.undeploy("mailbox.war");
    }

    @Test
    void anEarBringsItsOwnAdapter() throws Exception {
        WebArchive war = Deployments.war("shop", Deployments.text("probe.sql"))
                .addClass(Echo.class)
                .addClass(EchoServlet.class)
                .addClass(Bodies.class)
                .addAsWebInfResource(new StringAsset(Deployments.text("jboss-ejb3.xml")), "jboss-ejb3.xml")
                .addAsWebInfResource(
                        new StringAsset(Deployments.text("glassfish-ejb-jar.xml")), "glassfish-ejb-jar.xml");
        server.deployEar(server.export(ShrinkWrap.create(EnterpriseArchive.class, "shop.ear")
                .addAsModule(ServerUnderTest.RAR.toFile())
                .addAsModule(war)));

        assertThat(server.get("/shop/echo")).isEqualTo("echo of hello");
        assertThat(server.base.resolve("shop/manifest")).exists();
        for (String path : List.of("/", "/uPlot.min.css", "/metrics", "/health/ready")) {
            assertThat(server.send(ServerUnderTest.request(server.consolePort, path))
                            .statusCode())
                    .as(path)
                    .isEqualTo(200);
        }
        try (Chromium browser = new Chromium()) {
            ConsoleTour.take(browser.newPage(), server.base.resolve("shop"));
        } finally {
            server.undeployEar();
        }
    }

    @Test
    @org.junit.jupiter.api.Order(Integer.MAX_VALUE)
    void redeploymentsLoseNothingAndLeaveNoThreadFileOrLock() throws Exception {
        Path probe = server.export(Deployments.probe());
        server.deploy(probe);
        server.get("/probe/reset");
        for (int round = 1; round <= REDEPLOYMENTS; round++) {
            for (int key = 0; key < 5; key++) {
                server.get("/probe/send?to=Counter&body=1&key=" + key);
            }
            server.redeployAdapter(probe);
        }
        await().atMost(ServerUnderTest.PATIENCE)
                .untilAsserted(() -> assertThat(server.get("/probe/totals"))
                        .isEqualTo(Collections.nCopies(5, REDEPLOYMENTS).toString()));
        assertThat(threads()).containsOnlyOnce("\"parley-log\"").containsOnlyOnce("activation.Starter.run");

        server.undeploy("probe.war");
        server.stopAdapter();
        await().atMost(ServerUnderTest.PATIENCE)
                .untilAsserted(() -> assertThat(threads().lines())
                        .noneMatch(line -> line.startsWith("\"parley-") || line.contains("io.parley.")));
        assertThat(openFiles()).noneMatch(file -> file.startsWith(server.data().toString()));
        EmbeddedBroker.open(server.data()).close();
    }

    /** Payara cannot reuse the name of a deployment that failed. */
    private static Path mailbox(String text, String replacement) {
        return server.export(Deployments.war(
                        text.isEmpty() ? "mailbox" : "faulty" + text.length(),
                        Deployments.text("mailbox.sql").replace(text, replacement))
                .addClasses(IdleBean.class, MailboxServlet.class));
    }

    private static void post(String application, String letter) throws IOException, InterruptedException {
        assertThat(server.send(ServerUnderTest.request(server.httpPort, "/" + application + "/letters")
                                .POST(HttpRequest.BodyPublishers.ofString(letter)))
                        .statusCode())
                .isEqualTo(200);
    }

    private static String threads() throws IOException {
        Process jcmd = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        Long.toString(server.pid()),
                        "Thread.print")
                .start();
        String dump = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        assertThat(dump).contains("Full thread dump");
        return dump;
    }

    /** Empty where there is no /proc. */
    private static List<String> openFiles() {
        File[] links = requireNonNullElse(new File("/proc/" + server.pid() + "/fd").listFiles(), new File[0]);
        return Stream.of(links)
                .map(link -> {
                    try {
                        return link.getCanonicalPath();
                    } catch (IOException closed) {
                        return "";
                    }
                })
                .toList();
    }
}
