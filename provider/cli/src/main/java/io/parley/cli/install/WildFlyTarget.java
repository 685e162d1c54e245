package io.parley.cli.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One configuration of a WildFly, changed through {@code jboss-cli}, which embeds a stopped server. */
final class WildFlyTarget {
    final Path home;
    private final Path base;
    private final String name;
    final Configuration xml;
    private final @Nullable Address controller;
    final List<String> script = new ArrayList<>();

    WildFlyTarget(Path given, @Nullable Path givenBase, @Nullable String givenName, @Nullable Address givenController)
            throws IOException {
        if (!Files.isRegularFile(given.resolve("jboss-modules.jar"))) {
            throw InstallCommand.wrongCall(
                    given + " has no jboss-modules.jar. Name the directory that WildFly was unpacked to.");
        }
        home = given.toRealPath();
        base = (givenBase == null ? home.resolve("standalone") : givenBase)
                .toAbsolutePath()
                .normalize();
        List<String> running = ProcessHandle.allProcesses()
                .map(WildFlyTarget::argumentsOf)
                .filter(this::runsThis)
                .findFirst()
                .orElse(null);
        String used =
                running == null ? null : option(running, "-c", option(running, "--server-config", "standalone.xml"));
        name = givenName != null ? givenName : requireNonNullElse(used, "standalone.xml");
        xml = new Configuration(base.resolve("configuration").resolve(name));
        controller = givenController != null || running == null || !name.equals(used)
                ? givenController
                : new Address(
                        option(
                                running,
                                "-bmanagement",
                                option(running, "-Djboss.bind.address.management", "127.0.0.1")),
                        number(running, "//socket-binding[@name='management-http']/@port")
                                + number(running, "//socket-binding-group/@port-offset"));
    }

    Path file() {
        return base.resolve("configuration").resolve(name);
    }

    boolean isRunning() {
        return controller != null;
    }

    void run() throws IOException, InterruptedException {
        if (script.isEmpty()) {
            return;
        }
        List<String> arguments = List.of(
                "-Djboss.server.base.dir=" + base,
                "-jar",
                home.resolve("jboss-modules.jar").toString(),
                "-mp",
                home.resolve("modules").toString(),
                "org.jboss.as.cli",
                "--timeout=300000",
                "--file=");
        if (controller == null) {
            AdminTool.run(
                    home, arguments, between(List.of("embed-server --server-config=" + name), "stop-embedded-server"));
            return;
        }
        String connect = "connect " + controller.toString().substring("TCP://".length());
        try {
            AdminTool.run(
                    home,
                    arguments,
                    between(List.of(connect, "reload --start-mode=admin-only"), "reload --start-mode=normal"));
        } catch (IOException e) {
            try {
                AdminTool.run(home, arguments, List.of(connect, "reload --start-mode=normal"));
            } catch (IOException again) {
                e.addSuppressed(again);
            }
            throw e;
        }
    }

    private List<String> between(List<String> first, String last) {
        return Stream.of(first, script, List.of(last)).flatMap(List::stream).toList();
    }

    /** On Linux the JDK gives no arguments at all for a long command line. */
    private static List<String> argumentsOf(ProcessHandle process) {
        try {
            return List.of(new String(
                            Files.readAllBytes(Path.of("/proc", Long.toString(process.pid()), "cmdline")), UTF_8)
                    .split("\0", -1));
        } catch (IOException elsewhere) {
            return process.info().arguments().map(List::of).orElse(List.of());
        }
    }

    private boolean runsThis(List<String> arguments) {
        String runningHome = option(arguments, "-Djboss.home.dir", "");
        try {
            return arguments.contains("org.jboss.as.standalone")
                    && Files.isSameFile(
                            base, Path.of(option(arguments, "-Djboss.server.base.dir", runningHome + "/standalone")));
        } catch (IOException | InvalidPathException other) {
            return false;
        }
    }

    /** An attribute such as {@code ${name:9990}}, as the running server sees it. */
    private int number(List<String> arguments, String path) {
        Matcher value = Pattern.compile("(?:\\$\\{([^:}]+):)?(\\d{1,5})}?").matcher(xml.text(path));
        return value.matches() ? Integer.parseInt(option(arguments, "-D" + value.group(1), value.group(2))) : 0;
    }

    private static String option(List<String> arguments, String option, String absent) {
        String value = absent;
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).startsWith(option + "=")) {
                value = arguments.get(i).substring(option.length() + 1);
            } else if (arguments.get(i).equals(option) && i + 1 < arguments.size()) {
                value = arguments.get(i + 1);
            }
        }
        return value;
    }
}
