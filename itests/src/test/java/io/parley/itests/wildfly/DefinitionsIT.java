package io.parley.itests.wildfly;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Deploys versions of one application that differ only in META-INF/parley.sql. */
@ExtendWith(ArquillianExtension.class)
@RunAsClient
class DefinitionsIT {
    private static final String ORIGINAL = "original";
    private static final String MALFORMED = "malformed";
    private static final String CHANGED = "changed";

    @ArquillianResource
    private Deployer deployer;

    @Deployment(name = ORIGINAL, managed = false, testable = false)
    static WebArchive original() throws IOException {
        return application(ORIGINAL, definitions());
    }

    @Deployment(name = MALFORMED, managed = false, testable = false)
    static WebArchive malformed() throws IOException {
        return application(
                MALFORMED, definitions().replace("QUEUE Letters;", "QUEUE Letters WITH STATUS = SOMETIMES;"));
    }

    @Deployment(name = CHANGED, managed = false, testable = false)
    static WebArchive changed() throws IOException {
        return application(CHANGED, definitions().replace("SENT BY INITIATOR", "SENT BY ANY"));
    }

    @AfterEach
    void undeploy() {
        List.of(ORIGINAL, MALFORMED, CHANGED).forEach(deployer::undeploy);
    }

    @Test
    void redeployingKeepsWaitingMessagesAndTheirOrder() throws Exception {
        deployer.deploy(ORIGINAL);
        send("before");

        deployer.undeploy(ORIGINAL);
        deployer.deploy(ORIGINAL);
        send("after");

        assertThat(List.of(receive(), receive())).containsExactly("before", "after");
    }

    @Test
    void aMalformedFileFailsTheDeployment() {
        assertThatThrownBy(() -> deployer.deploy(MALFORMED))
                .hasStackTraceContaining("META-INF/parley.sql, line 4")
                .hasStackTraceContaining("SOMETIMES");
    }

    @Test
    void aChangedContractFailsTheDeploymentAndLeavesTheOldOneWorking() throws Exception {
        deployer.deploy(ORIGINAL);
        send("kept");
        deployer.undeploy(ORIGINAL);

        assertThatThrownBy(() -> deployer.deploy(CHANGED))
                .hasStackTraceContaining("META-INF/parley.sql, line 3")
                .hasStackTraceContaining("'Post'")
                .hasStackTraceContaining("SENT BY INITIATOR")
                .hasStackTraceContaining("SENT BY ANY");

        deployer.deploy(ORIGINAL);
        assertThat(receive()).isEqualTo("kept");
    }

    private void send(String letter) throws IOException, InterruptedException {
        call(HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(letter)));
    }

    private String receive() throws IOException, InterruptedException {
        return call(HttpRequest.newBuilder());
    }

    private String call(HttpRequest.Builder request) throws IOException, InterruptedException {
        request.uri(StockServer.address().resolve("/" + ORIGINAL + "/letters")).version(HttpClient.Version.HTTP_1_1);
        HttpResponse<String> response =
                HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    private static WebArchive application(String name, String definitions) {
        return ShrinkWrap.create(WebArchive.class, name + ".war")
                .addClasses(IdleBean.class, MailboxServlet.class)
                .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml")
                .addAsResource(new StringAsset(definitions), "META-INF/parley.sql");
    }

    private static String definitions() throws IOException {
        try (InputStream in = DefinitionsIT.class.getResourceAsStream("/wildfly/mailbox.sql")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
