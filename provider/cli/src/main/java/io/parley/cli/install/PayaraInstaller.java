package io.parley.cli.install;

import static io.parley.cli.install.AdminTool.quote;

import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.BuiltIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** Installs through {@code asadmin}. That needs a running domain, so a stopped one gets the same changes in its files. */
final class PayaraInstaller {
    private static final String CONFIG = "/domain/configs/config[@name='server-config']";
    private static final String SERVER = "/domain/servers/server[@name='server']";
    private static final String RESOURCES = "/domain/resources";
    private static final String DEFAULT_ADAPTER = "com.sun.enterprise.connectors.inbound.ramid";
    private static final String DEFAULT_FACTORY = "jms/__defaultConnectionFactory";

    private static final String OTHER_PROVIDER =
            "//admin-object-resource[starts-with(@res-type,'jakarta.jms.') and @res-adapter!='parley']"
                    + " | //connector-connection-pool[starts-with(@connection-definition-name,'jakarta.jms.') and @resource-adapter-name!='parley' and not(starts-with(@name,'jms/__'))]"
                    + " | //system-property[@name='" + DEFAULT_ADAPTER + "'] | //jvm-options[contains(.,'"
                    + DEFAULT_ADAPTER + "')]";

    private final Path glassfish;
    private final Path domain;
    private final Configuration xml;
    private final @Nullable Address controller;
    private final List<String> script = new ArrayList<>();
    private final List<Edit> edits = new ArrayList<>();

    private interface Edit {
        void apply() throws IOException;
    }

    PayaraInstaller(Path given, @Nullable Path givenDomain, @Nullable Address givenController) throws IOException {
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

    void install(InstallPlan wanted) throws IOException, InterruptedException {
        setAttribute("transaction-service", "automatic-recovery", "true");
        setAttribute("connector-service", "class-loading-policy", "global");
        planSettings(wanted.settings());
        if (!xml.has("//application[@name='parley']") || !isUnpacked(wanted.rar())) {
            plan("deploy --force=true --name parley " + quote(wanted.rar().toString()), () -> deploy(wanted.rar()));
        }
        planResources();
        if (xml.has("//system-property[@name='" + DEFAULT_ADAPTER + "'][@value='parley']")
                || wanted.isDefault(xml.has(OTHER_PROVIDER))) {
            planDefault();
        }
        AdminTool.show(script);
        if (wanted.dryRun()) {
            return;
        }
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
        System.err.println("Parley is " + (script.isEmpty() ? "already " : "") + "installed in " + domain + ".");
    }

    private void setAttribute(String service, String attribute, String value) {
        String path = CONFIG + "/" + service;
        if (!xml.text(path + "/@" + attribute).equals(value)) {
            plan(
                    "set configs.config.server-config." + service + "." + attribute + "=" + value,
                    () -> (xml.has(path) ? xml.require(path) : xml.add(xml.require(CONFIG), service))
                            .setAttribute(attribute, value));
        }
    }

    private void planSettings(Map<String, String> settings) {
        String config = "//resource-adapter-config[@resource-adapter-name='parley']";
        if (!xml.has(config)) {
            plan(
                    "create-resource-adapter-config parley",
                    () -> xml.add(
                            xml.require(RESOURCES), "resource-adapter-config", "resource-adapter-name", "parley"));
        }
        settings.forEach((name, value) -> {
            String path = config + "/property[@name='" + name + "']";
            if (!xml.text(path + "/@value").equals(value)) {
                plan("set " + quote("resources.resource-adapter-config.parley.property." + name + "=" + value), () -> {
                    if (xml.has(path)) {
                        xml.require(config).removeChild(xml.require(path));
                    }
                    if (!value.isEmpty()) {
                        xml.add(xml.require(config), "property", "name", name, "value", value);
                    }
                });
            }
        });
    }

    private void planResources() {
        if (!xml.has("//connector-connection-pool[@name='parley-pool']")) {
            plan(
                    "create-connector-connection-pool --raname parley --connectiondefinition jakarta.jms.ConnectionFactory --transactionsupport XATransaction --steadypoolsize 0 --maxpoolsize "
                            + InstallPlan.POOL_SIZE + " --isconnectvalidatereq=true parley-pool",
                    () -> xml.add(
                            xml.require(RESOURCES),
                            "connector-connection-pool",
                            "name",
                            "parley-pool",
                            "resource-adapter-name",
                            "parley",
                            "connection-definition-name",
                            "jakarta.jms.ConnectionFactory",
                            "transaction-support",
                            "XATransaction",
                            "steady-pool-size",
                            "0",
                            "max-pool-size",
                            Integer.toString(InstallPlan.POOL_SIZE),
                            "is-connection-validation-required",
                            "true"));
        }
        if (!xml.has("//connector-resource[@jndi-name='" + InstallPlan.FACTORY + "']")) {
            plan(
                    "create-connector-resource --poolname parley-pool " + InstallPlan.FACTORY,
                    () -> bind("connector-resource", InstallPlan.FACTORY).setAttribute("pool-name", "parley-pool"));
        }
        if (!xml.has("//admin-object-resource[@jndi-name='" + InstallPlan.DEAD_LETTERS + "']")) {
            plan(
                    "create-admin-object --raname parley --restype jakarta.jms.Queue --property name="
                            + BuiltIns.DEAD_LETTERS + " " + InstallPlan.DEAD_LETTERS,
                    () -> {
                        Element queue = bind("admin-object-resource", InstallPlan.DEAD_LETTERS);
                        Map.of(
                                        "res-adapter",
                                        "parley",
                                        "res-type",
                                        "jakarta.jms.Queue",
                                        "class-name",
                                        "io.parley.rar.ParleyQueueObject")
                                .forEach(queue::setAttribute);
                        xml.add(queue, "property", "name", "name", "value", BuiltIns.DEAD_LETTERS);
                    });
        }
    }

    private void planDefault() {
        String property = SERVER + "/system-property[@name='" + DEFAULT_ADAPTER + "']";
        if (!xml.text(property + "/@value").equals("parley")) {
            plan(
                    "create-system-properties " + DEFAULT_ADAPTER + "=parley",
                    () -> (xml.has(property)
                                    ? xml.require(property)
                                    : xml.add(xml.require(SERVER), "system-property", "name", DEFAULT_ADAPTER))
                            .setAttribute("value", "parley"));
        }
        String factory = "//connector-resource[@jndi-name='" + DEFAULT_FACTORY + "']";
        if (!xml.has(factory)) {
            plan(
                    "create-connector-resource --poolname parley-pool " + DEFAULT_FACTORY,
                    () -> bind("connector-resource", DEFAULT_FACTORY).setAttribute("pool-name", "parley-pool"));
        } else if (!xml.text(factory + "/@pool-name").equals("parley-pool")) {
            plan(
                    "set resources.connector-resource." + DEFAULT_FACTORY + ".pool-name=parley-pool",
                    () -> xml.require(factory).setAttribute("pool-name", "parley-pool"));
        }
    }

    private Element bind(String kind, String name) {
        xml.add(xml.require(SERVER), "resource-ref", "ref", name);
        return xml.add(xml.require(RESOURCES), kind, "jndi-name", name);
    }

    private void plan(String command, Edit edit) {
        script.add(command);
        edits.add(edit);
    }

    /** Unpacked and registered, it is running before recovery begins; from the autodeploy directory it would not be. */
    private void deploy(Path rar) throws IOException {
        Path target = domain.resolve("applications/parley");
        if (Files.exists(target)) {
            try (Stream<Path> old = Files.walk(target)) {
                for (Path path : old.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            for (ZipEntry entry : filesOf(archive)) {
                Path file = target.resolve(entry.getName()).normalize();
                if (!file.startsWith(target.normalize())) {
                    throw new IOException(rar + " has the entry " + entry + ", which leads outside it.");
                }
                Files.createDirectories(file.getParent());
                Files.copy(archive.getInputStream(entry), file);
            }
        }
        if (!xml.has("//application[@name='parley']")) {
            Element applications = xml.has("/domain/applications")
                    ? xml.require("/domain/applications")
                    : xml.add(xml.require("/domain"), "applications");
            Element application = xml.add(
                    applications,
                    "application",
                    "name",
                    "parley",
                    "object-type",
                    "user",
                    "location",
                    "${com.sun.aas.instanceRootURI}/applications/parley/");
            xml.add(application, "property", "name", "archiveType", "value", "rar");
            xml.add(application, "property", "name", "defaultAppName", "value", "parley");
            xml.add(xml.add(application, "module", "name", "parley"), "engine", "sniffer", "connector");
            xml.add(xml.require(SERVER), "application-ref", "ref", "parley", "virtual-servers", "server");
        }
    }

    private boolean isUnpacked(Path rar) throws IOException {
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            for (ZipEntry entry : filesOf(archive)) {
                Path file = domain.resolve("applications/parley").resolve(entry.getName());
                // Payara writes a manifest of its own.
                if (!entry.getName().endsWith(".MF")
                        && (!Files.isRegularFile(file)
                                || !Arrays.equals(
                                        Files.readAllBytes(file),
                                        archive.getInputStream(entry).readAllBytes()))) {
                    return false;
                }
            }
        }
        return true;
    }

    private static List<? extends ZipEntry> filesOf(ZipFile archive) throws IOException {
        if (archive.getEntry("META-INF/ra.xml") == null) {
            throw new IOException(archive.getName() + " is not a resource adapter.");
        }
        return archive.stream().filter(entry -> !entry.isDirectory()).toList();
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
