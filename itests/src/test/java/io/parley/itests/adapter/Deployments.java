package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.itests.adapter.app.AdapterSuite;
import io.parley.itests.adapter.app.Bodies;
import io.parley.itests.adapter.app.Counter;
import io.parley.itests.adapter.app.GatedReceiver;
import io.parley.itests.adapter.app.Ledger;
import io.parley.itests.adapter.app.ProbeServlet;
import io.parley.itests.adapter.app.Sink;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The applications that the tests deploy. Each is the same on both servers. */
public final class Deployments {
    private Deployments() {}

    public static WebArchive suite() {
        return war("suite", text("orders.sql"))
                .addPackages(
                        false,
                        path -> !path.get()
                                .matches(
                                        ".*/(IdleBean|Mistyped|Misvalued|MailboxServlet|ProbeServlet|GatedReceiver|Sink|Echo).*"),
                        AdapterSuite.class.getPackage())
                .addClass(Deployments.class)

                // WildFly loads the classes of annotated resources through the application.
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.parley.rar\n"))
                .addAsLibraries(jarOf(Assertions.class), jarOf(Awaitility.class), jarOf(org.hamcrest.Matcher.class));
    }

    static WebArchive probe() {
        return war("probe", text("probe.sql"))
                .addClasses(
                        Bodies.class, Ledger.class, Counter.class, ProbeServlet.class, GatedReceiver.class, Sink.class);
    }

    static WebArchive war(String name, String definitions) {
        return ShrinkWrap.create(WebArchive.class, name + ".war")
                .addAsWebInfResource(new StringAsset("<beans bean-discovery-mode=\"annotated\"/>"), "beans.xml")
                .addAsResource(new StringAsset(definitions), "META-INF/parley.sql");
    }

    static String text(String name) {
        try (InputStream in = Deployments.class.getResourceAsStream("/adapter/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static File jarOf(Class<?> type) {
        return new File(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
