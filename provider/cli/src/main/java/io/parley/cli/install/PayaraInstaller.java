package io.parley.cli.install;

import static io.parley.cli.install.AdminTool.quote;
import static io.parley.cli.install.PayaraTarget.CONFIG;

import io.parley.protocol.catalog.BuiltIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.w3c.dom.Element;

/** Installs the adapter in Payara Server, and takes it out again. */
final class PayaraInstaller {
    private static final String SERVER = "/domain/servers/server[@name='server']";
    private static final String RESOURCES = "/domain/resources";
    private static final String DEFAULT_ADAPTER = "com.sun.enterprise.connectors.inbound.ramid";
    private static final String DEFAULT_FACTORY = "jms/__defaultConnectionFactory";
    private static final String DEFAULT_ADAPTER_XML = SERVER + "/system-property[@name='" + DEFAULT_ADAPTER + "']";
    private static final String DEFAULT_FACTORY_XML = "//connector-resource[@jndi-name='" + DEFAULT_FACTORY + "']";
    private static final String RECOVERY = "automatic-recovery";
    private static final String RECOVERY_XML = CONFIG + "/transaction-service/@" + RECOVERY;

    private static final String OTHER_PROVIDER =
            "//admin-object-resource[starts-with(@res-type,'jakarta.jms.') and @res-adapter!='parley']"
                    + " | //connector-connection-pool[starts-with(@connection-definition-name,'jakarta.jms.') and @resource-adapter-name!='parley' and not(starts-with(@name,'jms/__'))]"
                    + " | //system-property[@name='" + DEFAULT_ADAPTER + "'] | //jvm-options[contains(.,'"
                    + DEFAULT_ADAPTER + "')]";

    private final PayaraTarget target;
    private final Configuration xml;
    private final FormerSettings former;
    private final Path api;

    PayaraInstaller(PayaraTarget target) throws IOException {
        this.target = target;
        this.xml = target.xml;
        this.former = new FormerSettings(target.file());
        this.api = target.domain.resolve("lib/parley-api.jar");
    }

    void install(InstallPlan wanted) throws IOException, InterruptedException {
        if (!xml.text(RECOVERY_XML).equals("true")) {
            former.note(RECOVERY, xml.text(RECOVERY_XML));
            planRecovery("true");
        }
        ApiJar jar = new ApiJar(wanted.rar());
        boolean hadApi = Files.exists(api);
        // add-library takes a file from elsewhere, and shows it to a running server at once.
        Path staged = target.domain.resolve("config/parley-api.jar");
        if (!hadApi) {
            target.plan("add-library --type common " + quote(staged.toString()), () -> Files.move(staged, api));
        }
        planSettings(wanted.settings());
        if (!xml.has("//application[@name='parley']") || !isUnpacked(wanted.rar())) {
            target.plan(
                    "deploy --force=true --name parley " + quote(wanted.rar().toString()), () -> deploy(wanted.rar()));
        }
        planResources();
        if (xml.has("//system-property[@name='" + DEFAULT_ADAPTER + "'][@value='parley']")
                || wanted.isDefault(xml.has(OTHER_PROVIDER))) {
            planDefault();
        }
        AdminTool.show(target.script);
        if (wanted.dryRun()) {
            return;
        }
        former.save();
        Files.createDirectories(target.domain.resolve("lib"));
        boolean replaced = jar.writeTo(hadApi ? api : staged) && hadApi;
        try {
            target.run();
        } finally {
            Files.deleteIfExists(staged);
        }
        System.err.println("Parley is " + (target.script.isEmpty() ? "already " : "") + "installed in " + target.domain
                + "." + (target.isUp() && replaced ? " Its API has changed: restart the server." : ""));
    }

    void uninstall(boolean dryRun) throws IOException, InterruptedException {
        planFormerDefault();
        planRemoval("delete-admin-object", "admin-object-resource", InstallPlan.DEAD_LETTERS);
        planRemoval("delete-connector-resource", "connector-resource", InstallPlan.FACTORY);
        when("//connector-connection-pool[@name='parley-pool']", "delete-connector-connection-pool parley-pool");
        when("//resource-adapter-config[@resource-adapter-name='parley']", "delete-resource-adapter-config parley");
        if (xml.has("//application[@name='parley']")) {
            target.plan("undeploy parley", () -> {
                xml.remove("//application[@name='parley'] | //application-ref[@ref='parley']");
                deleteUnpacked();
            });
        }
        if (Files.exists(api)) {
            target.plan("remove-library --type common parley-api.jar", () -> Files.delete(api));
        }
        if (former.has(RECOVERY) && xml.text(RECOVERY_XML).equals("true")) {
            planRecovery("false");
        }
        AdminTool.show(target.script);
        if (!dryRun) {
            target.run();
            former.finish(!target.script.isEmpty(), target.domain);
        }
    }

    private void planFormerDefault() {
        if (xml.text(DEFAULT_FACTORY_XML + "/@pool-name").equals("parley-pool")) {
            String stock = DEFAULT_FACTORY + "-Connection-Pool";
            String pool = former.of(
                    DEFAULT_FACTORY, xml.has("//connector-connection-pool[@name='" + stock + "']") ? stock : "");
            if (pool.isEmpty()) {
                planRemoval("delete-connector-resource", "connector-resource", DEFAULT_FACTORY);
            } else {
                planDefaultPool(pool);
            }
        }
        if (xml.text(DEFAULT_ADAPTER_XML + "/@value").equals("parley")) {
            String adapter = former.of(DEFAULT_ADAPTER, "");
            if (adapter.isEmpty()) {
                when(DEFAULT_ADAPTER_XML, "delete-system-property " + DEFAULT_ADAPTER);
            } else {
                planDefaultAdapter(adapter);
            }
        }
    }

    private void planRemoval(String command, String kind, String name) {
        when("//" + kind + "[@jndi-name='" + name + "'] | //resource-ref[@ref='" + name + "']", command + " " + name);
    }

    private void when(String path, String command) {
        if (xml.has(path)) {
            target.plan(command, () -> xml.remove(path));
        }
    }

    private void planRecovery(String value) {
        String path = CONFIG + "/transaction-service";
        target.plan("set configs.config.server-config.transaction-service." + RECOVERY + "=" + value, () -> {
            Element service = xml.has(path) ? xml.require(path) : xml.add(xml.require(CONFIG), "transaction-service");
            // Payara leaves a default out.
            service.removeAttribute(RECOVERY);
            if (value.equals("true")) {
                service.setAttribute(RECOVERY, value);
            }
        });
    }

    private void planSettings(Map<String, String> settings) {
        String config = "//resource-adapter-config[@resource-adapter-name='parley']";
        if (!xml.has(config)) {
            target.plan(
                    "create-resource-adapter-config parley",
                    () -> xml.add(
                            xml.require(RESOURCES), "resource-adapter-config", "resource-adapter-name", "parley"));
        }
        settings.forEach((name, value) -> {
            String path = config + "/property[@name='" + name + "']";
            if (!xml.text(path + "/@value").equals(value)) {
                target.plan(
                        "set " + quote("resources.resource-adapter-config.parley.property." + name + "=" + value),
                        () -> {
                            xml.remove(path);
                            if (!value.isEmpty()) {
                                xml.add(xml.require(config), "property", "name", name, "value", value);
                            }
                        });
            }
        });
    }

    private void planResources() {
        if (!xml.has("//connector-connection-pool[@name='parley-pool']")) {
            target.plan(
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
            target.plan(
                    "create-connector-resource --poolname parley-pool " + InstallPlan.FACTORY,
                    () -> bind("connector-resource", InstallPlan.FACTORY).setAttribute("pool-name", "parley-pool"));
        }
        if (!xml.has("//admin-object-resource[@jndi-name='" + InstallPlan.DEAD_LETTERS + "']")) {
            target.plan(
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
        if (!xml.text(DEFAULT_ADAPTER_XML + "/@value").equals("parley")) {
            former.note(DEFAULT_ADAPTER, xml.text(DEFAULT_ADAPTER_XML + "/@value"));
            planDefaultAdapter("parley");
        }
        String pool = xml.text(DEFAULT_FACTORY_XML + "/@pool-name");
        if (!pool.equals("parley-pool")) {
            former.note(DEFAULT_FACTORY, pool);
            planDefaultPool("parley-pool");
        }
    }

    private void planDefaultAdapter(String name) {
        target.plan(
                "create-system-properties " + DEFAULT_ADAPTER + "=" + name,
                () -> (xml.has(DEFAULT_ADAPTER_XML)
                                ? xml.require(DEFAULT_ADAPTER_XML)
                                : xml.add(xml.require(SERVER), "system-property", "name", DEFAULT_ADAPTER))
                        .setAttribute("value", name));
    }

    private void planDefaultPool(String pool) {
        if (xml.has(DEFAULT_FACTORY_XML)) {
            target.plan(
                    "set resources.connector-resource." + DEFAULT_FACTORY + ".pool-name=" + pool,
                    () -> xml.require(DEFAULT_FACTORY_XML).setAttribute("pool-name", pool));
        } else {
            target.plan(
                    "create-connector-resource --poolname " + pool + " " + DEFAULT_FACTORY,
                    () -> bind("connector-resource", DEFAULT_FACTORY).setAttribute("pool-name", pool));
        }
    }

    private Element bind(String kind, String name) {
        xml.add(xml.require(SERVER), "resource-ref", "ref", name);
        return xml.add(xml.require(RESOURCES), kind, "jndi-name", name);
    }

    /** Unpacked and registered, it is running before recovery begins; from the autodeploy directory it would not be. */
    private void deploy(Path rar) throws IOException {
        deleteUnpacked();
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            for (ZipEntry entry : filesOf(archive)) {
                Path file = unpacked().resolve(entry.getName()).normalize();
                if (!file.startsWith(unpacked().normalize())) {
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

    private Path unpacked() {
        return target.domain.resolve("applications/parley");
    }

    private void deleteUnpacked() throws IOException {
        if (Files.exists(unpacked())) {
            try (Stream<Path> old = Files.walk(unpacked())) {
                for (Path path : old.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    private boolean isUnpacked(Path rar) throws IOException {
        try (ZipFile archive = new ZipFile(rar.toFile())) {
            for (ZipEntry entry : filesOf(archive)) {
                Path file = unpacked().resolve(entry.getName());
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
}
