package io.parley.cli.install;

import io.parley.protocol.catalog.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A domain of Payara, changed through {@code asadmin}. That needs it running, so a stopped one gets the same changes in its files. */
final class PayaraTarget {
    static final String CONFIG = "/domain/configs/config[@name='server-config']";

    private final Path glassfish;
    final Path domain;
    final Configuration xml;
    private final @Nullable Address controller;
    final List<String> script = new ArrayList<>();
    private final List<Edit> edits = new ArrayList<>();

    interface Edit {
        void apply() throws IOException;
    }

    PayaraTarget(Path given, @Nullable Path givenDomain, @Nullable Address givenController) throws IOException {
        glassfish = Stream.of(given.resolve("glassfish"), given)
                .filter(place -> Files.isRegularFile(place.resolve("modules/glassfish.jar")))
                .findFirst()
                .orElseThrow(() -> InstallCommand.wrongCall(
                        given + " has no glassfish/modules. Name the directory that Payara Server was unpacked to."))
                .toRealPath();
        domain = (givenDomain == null ? glassfish.resolve("domains/domain1") : givenDomain).toAbsolutePath();
        xml = new Configuration(domain.resolve("config/domain.xml"));
        controller = givenController != null || !isRunning() ? givenController : adminAddress();
    }

    Path file() {
        return domain.resolve("config/domain.xml");
    }

    boolean isUp() {
        return controller != null;
    }

    void plan(String command, Edit edit) {
        script.add(command);
        edits.add(edit);
    }

    void run() throws IOException, InterruptedException {
        if (controller != null && !script.isEmpty()) {
            List<String> arguments = List.of(
                    "-jar",
                    glassfish.resolve("lib/client/appserver-cli.jar").toString(),
                    "--host",
                    controller.host(),
                    "--port",
                    Integer.toString(controller.port()),
                    "--interactive=false");
            // One at a time, since multimode would go on after a failure and report only the last.
            for (String command : script) {
                AdminTool.run(
                        glassfish,
                        Stream.concat(arguments.stream(), Stream.of("multimode", "--file="))
                                .toList(),
                        List.of(command));
            }
        } else if (!edits.isEmpty()) {
            for (Edit edit : edits) {
                edit.apply();
            }
            xml.save();
        }
    }

    /** A crash leaves the pid file behind, and its number may be another program's by now. */
    private boolean isRunning() throws IOException {
        Path file = domain.resolve("config/pid");
        String pid = Files.exists(file) ? Files.readString(file).strip() : "";
        return pid.matches("\\d{1,18}")
                && ProcessHandle.of(Long.parseLong(pid))
                        .filter(process ->
                                process.info().command().orElse("java").contains("java"))
                        .isPresent();
    }

    private Address adminAddress() {
        String listener = CONFIG + "//network-listener[@name='admin-listener']";
        String host = xml.text(listener + "/@address");
        Address address = Address.parse(
                (host.isEmpty() || host.equals("0.0.0.0") ? "127.0.0.1" : host) + ":" + xml.text(listener + "/@port"));
        if (address == null) {
            throw InstallCommand.wrongCall(
                    "The domain is running, and its admin port is not plain from domain.xml. Give --controller HOST:PORT.");
        }
        return address;
    }
}
