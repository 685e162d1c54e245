package io.parley.cli.install;

import static io.parley.cli.install.AdminTool.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.BuiltIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Installs through {@code jboss-cli}, which embeds a stopped server. */
final class WildFlyInstaller {
    private static final String ADAPTER = "/subsystem=resource-adapters/resource-adapter=parley.rar";
    private static final String ADAPTER_XML = "//resource-adapter[@id='parley.rar']";
    private static final String MODULE = "io.parley.api";
    private static final String MODULE_XML = """
        <?xml version="1.0" encoding="UTF-8"?>
        <module xmlns="urn:jboss:module:1.9" name="io.parley.api">
          <resources>
            <resource-root path="parley-api.jar"/>
          </resources>
          <dependencies>
            <module name="jakarta.jms.api"/>
          </dependencies>
        </module>
        """;

    /** Narayana's own periods leave a branch, and its groups, waiting for minutes. */
    private static final Map<String, Integer> RECOVERY = new TreeMap<>(Map.of(
            "RecoveryEnvironmentBean.periodicRecoveryPeriod",
            3,
            "RecoveryEnvironmentBean.recoveryBackoffPeriod",
            1,
            "JTAEnvironmentBean.orphanSafetyInterval",
            5000));

    private final Path home;
    private final Path base;
    private final String name;
    private final Configuration xml;
    private final @Nullable Address controller;
    private final List<String> script = new ArrayList<>();

    WildFlyInstaller(
            Path given, @Nullable Path givenBase, @Nullable String givenName, @Nullable Address givenController)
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
                .map(WildFlyInstaller::argumentsOf)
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

    void install(InstallPlan wanted) throws IOException, InterruptedException {
        planServer();
        planAdapter(wanted);
        planDefaults(wanted);
        AdminTool.show(script);
        if (wanted.dryRun()) {
            return;
        }
        boolean replaced = writeModule(wanted.rar());
        if (!script.isEmpty()) {
            run();
        }
        System.err.println("Parley is " + (script.isEmpty() ? "already " : "") + "installed in "
                + base.resolve("configuration").resolve(name) + "."
                + (controller != null && replaced ? " Its API has changed: restart the server." : ""));
    }

    private void planServer() {
        unless(
                "//extension[@module='org.wildfly.extension.messaging-activemq']",
                "/extension=org.wildfly.extension.messaging-activemq:add");
        if (!xml.declares("urn:jboss:domain:messaging-activemq")) {
            script.add("/subsystem=messaging-activemq:add");
        }
        unless(
                "//global-modules/module[@name='" + MODULE + "']",
                "/subsystem=ee:list-add(name=global-modules,value={name=" + MODULE + "})");
        if (!xml.has("//mdb/bean-instance-pool-ref")) {
            unless(
                    "//strict-max-pool[@name='parley']",
                    "/subsystem=ejb3/strict-max-bean-instance-pool=parley:add(max-pool-size=" + InstallPlan.POOL_SIZE
                            + ")");
            script.add("/subsystem=ejb3:write-attribute(name=default-mdb-instance-pool,value=parley)");
        }
        RECOVERY.forEach((property, value) -> unless(
                "//system-properties/property[@name='" + property + "']",
                "/system-property=" + property + ":add(value=" + value + ")"));
    }

    /** Last, since every application depends on the defaults, and so must never find them without their adapter. */
    private void planDefaults(InstallPlan wanted) {
        String binding = "//default-bindings[@jms-connection-factory='java:/" + InstallPlan.FACTORY + "']";
        boolean asDefault = xml.has(binding)
                || wanted.isDefault(
                        xml.has(
                                "//pooled-connection-factory | //default-bindings[@jms-connection-factory] | //mdb/resource-adapter-ref[@resource-adapter-name!='parley.rar']"));
        // Without a default adapter WildFly deploys no message-driven bean at all.
        if (asDefault || !xml.has("//mdb/resource-adapter-ref")) {
            unless(
                    "//mdb/resource-adapter-ref[@resource-adapter-name='parley.rar']",
                    "/subsystem=ejb3:write-attribute(name=default-resource-adapter-name,value=parley.rar)");
        }
        if (asDefault) {
            unless(
                    binding,
                    "/subsystem=ee/service=default-bindings:write-attribute(name=jms-connection-factory,value=java:/"
                            + InstallPlan.FACTORY + ")");
        }
    }

    private void planAdapter(InstallPlan wanted) throws IOException {
        unless(
                "//deployment[@name='parley.rar']/content[@sha1='" + sha1(wanted.rar()) + "']",
                "deploy " + quote(wanted.rar().toString()) + " --name=parley.rar --force");
        unless(ADAPTER_XML, ADAPTER + ":add(archive=parley.rar,transaction-support=XATransaction)");
        wanted.settings().forEach((setting, value) -> {
            String path = ADAPTER_XML + "/config-property[@name='" + setting + "']";
            if (!xml.text(path).strip().equals(value)) {
                if (xml.has(path)) {
                    script.add(ADAPTER + "/config-properties=" + setting + ":remove");
                }
                if (!value.isEmpty()) {
                    script.add(ADAPTER + "/config-properties=" + setting + ":add(value=" + quote(value) + ")");
                }
            }
        });
        unless(
                ADAPTER_XML + "//connection-definition[@pool-name='parley']",
                ADAPTER
                        + "/connection-definitions=parley:add(class-name=io.parley.rar.ParleyManagedConnectionFactory,jndi-name=java:/"
                        + InstallPlan.FACTORY + ",max-pool-size=" + InstallPlan.POOL_SIZE
                        + ",security-application=true,tracking=false,validate-on-match=true,recovery-username=\"(adapter)\",recovery-password=unused)");
        if (!xml.has(ADAPTER_XML + "//admin-object[@pool-name='dead-letters']")) {
            script.add(ADAPTER
                    + "/admin-objects=dead-letters:add(class-name=io.parley.rar.ParleyQueueObject,jndi-name=java:/"
                    + InstallPlan.DEAD_LETTERS + ")");
        }
        unless(
                ADAPTER_XML + "//admin-object[@pool-name='dead-letters']/config-property",
                ADAPTER + "/admin-objects=dead-letters/config-properties=name:add(value=" + BuiltIns.DEAD_LETTERS
                        + ")");
    }

    private void run() throws IOException, InterruptedException {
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

    private void unless(String path, String command) {
        if (!xml.has(path)) {
            script.add(command);
        }
    }

    /** True if it replaced another version. */
    private boolean writeModule(Path rar) throws IOException {
        Path jar = Files.createDirectories(home.resolve("modules/io/parley/api/main"))
                .resolve("parley-api.jar");
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            ZipEntry api = archive.stream()
                    .filter(entry -> entry.getName().startsWith("parley-api-"))
                    .findFirst()
                    .orElseThrow(() -> new IOException(rar + " is not Parley's adapter."));
            byte[] bytes = archive.getInputStream(api).readAllBytes();
            boolean existed = Files.exists(jar);
            if (existed && Arrays.equals(bytes, Files.readAllBytes(jar))) {
                return false;
            }
            Files.writeString(jar.resolveSibling("module.xml"), MODULE_XML);
            // A running server has the old file open, and must keep its content.
            Files.move(Files.write(jar.resolveSibling("parley-api.new"), bytes), jar, StandardCopyOption.ATOMIC_MOVE);
            return existed;
        }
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

    private static String sha1(Path file) throws IOException {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(Files.readAllBytes(file)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-1", e);
        }
    }
}
