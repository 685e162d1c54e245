package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.itests.adapter.app.Bodies;
import io.parley.itests.adapter.app.Echo;
import io.parley.itests.adapter.app.EchoServlet;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter and an application on Payara Micro, set up as the manual has it. */
class PayaraMicroIT {
    @Test
    void aBeanAnswersAndTheLackOfRecoveryIsReported(@TempDir Path directory) throws Exception {
        try (PayaraMicro micro = new PayaraMicro(
                directory,
                Deployments.war("shop", Deployments.text("probe.sql"))
                        .addClasses(Echo.class, EchoServlet.class, Bodies.class),
                "create-connector-resource --poolname parley-pool shop/ConnectionFactory")) {
            micro.awaitReady();

            HttpResponse<String> answer = HttpClient.newHttpClient()
                    .send(
                            ServerUnderTest.request(micro.port, "/shop/echo").build(),
                            HttpResponse.BodyHandlers.ofString());
            assertThat(answer.body()).as(micro.log()).isEqualTo("echo of hello");
            assertThat(micro.log())
                    .contains(
                            "XA recovery is not set up for Parley: the transaction service has automatic-recovery off");
        }
    }
}
