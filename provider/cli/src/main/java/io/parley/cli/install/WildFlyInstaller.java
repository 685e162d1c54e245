package io.parley.cli.install;

import static io.parley.cli.install.AdminTool.quote;

import io.parley.protocol.catalog.BuiltIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Installs the adapter in WildFly, and takes it out again. */
final class WildFlyInstaller {
    private static final String ADAPTER = "/subsystem=resource-adapters/resource-adapter=parley.rar";
    private static final String ADAPTER_XML = "//resource-adapter[@id='parley.rar']";
    private static final String EXTENSION = "/extension=org.wildfly.extension.messaging-activemq";
    private static final String EXTENSION_XML = "//extension[@module='org.wildfly.extension.messaging-activemq']";
    private static final String SUBSYSTEM = "/subsystem=messaging-activemq";
    private static final String SUBSYSTEM_NAMESPACE = "urn:jboss:domain:messaging-activemq";
    private static final String DEFAULT_ADAPTER = "default-resource-adapter-name";
    private static final String DEFAULT_ADAPTER_XML = "//mdb/resource-adapter-ref/@resource-adapter-name";
    private static final String DEFAULT_FACTORY = "jms-connection-factory";
    private static final String DEFAULT_FACTORY_XML = "//default-bindings/@jms-connection-factory";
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

    private final WildFlyTarget target;
    private final Configuration xml;
    private final List<String> script;
    private final FormerSettings former;

    WildFlyInstaller(WildFlyTarget target) throws IOException {
        this.target = target;
        this.xml = target.xml;
        this.script = target.script;
        this.former = new FormerSettings(target.file());
    }

    void install(InstallPlan wanted) throws IOException, InterruptedException {
        planServer();
        String hash = sha1(wanted.rar());
        planAdapter(wanted, hash);
        planDefaults(wanted);
        AdminTool.show(script);
        if (wanted.dryRun()) {
            return;
        }
        boolean replaced = writeModule(wanted.rar());
        former.save();
        target.run();
        // WildFly Preview stores a repacked copy, by which a second run must know this adapter.
        String stored = new Configuration(target.file()).text("//deployment[@name='parley.rar']/content/@sha1");
        if (!stored.isEmpty() && !stored.equals(hash)) {
            former.note(hash, stored);
            former.save();
        }
        System.err.println("Parley is " + (script.isEmpty() ? "already " : "") + "installed in "
                + target.file() + "."
                + (target.isRunning() && replaced ? " Its API has changed: restart the server." : ""));
    }

    /** The module stays, since other configurations of this WildFly may use it. */
    void uninstall(boolean dryRun) throws IOException, InterruptedException {
        if (xml.text(DEFAULT_FACTORY_XML).equals("java:/" + InstallPlan.FACTORY)) {
            boolean stock =
                    xml.has("//pooled-connection-factory[contains(@entries,'java:jboss/DefaultJMSConnectionFactory')]");
            restore(
                    "/subsystem=ee/service=default-bindings",
                    DEFAULT_FACTORY,
                    stock ? "java:jboss/DefaultJMSConnectionFactory" : "");
        }
        if (xml.text(DEFAULT_ADAPTER_XML).equals("parley.rar")) {
            restore(
                    "/subsystem=ejb3",
                    DEFAULT_ADAPTER,
                    xml.has("//pooled-connection-factory[@name='activemq-ra']") ? "activemq-ra.rar" : "");
        }
        when(ADAPTER_XML, ADAPTER + ":remove");
        when("//deployment[@name='parley.rar']", "/deployment=parley.rar:remove");
        when(
                "//mdb/bean-instance-pool-ref[@pool-name='parley']",
                "/subsystem=ejb3:undefine-attribute(name=default-mdb-instance-pool)");
        when("//strict-max-pool[@name='parley']", "/subsystem=ejb3/strict-max-bean-instance-pool=parley:remove");
        String module = "//global-modules/module[@name='" + MODULE + "']";
        when(
                module,
                xml.has("//global-modules/module[2]")
                        ? "/subsystem=ee:list-remove(name=global-modules,index="
                                + xml.text("count(" + module + "/preceding-sibling::module)") + ")"
                        : "/subsystem=ee:undefine-attribute(name=global-modules)");
        RECOVERY.forEach((property, value) -> {
            if (former.has(property)) {
                when(propertyXml(property) + "[@value='" + value + "']", "/system-property=" + property + ":remove");
            }
        });
        // Somebody may have put a broker or a factory of their own there since.
        if (former.has(SUBSYSTEM) && xml.isEmpty(SUBSYSTEM_NAMESPACE)) {
            if (xml.declares(SUBSYSTEM_NAMESPACE)) {
                script.add(SUBSYSTEM + ":remove");
            }
            if (former.has(EXTENSION)) {
                when(EXTENSION_XML, EXTENSION + ":remove");
            }
        }
        AdminTool.show(script);
        if (!dryRun) {
            target.run();
            former.finish(!script.isEmpty(), target.file());
        }
    }

    /** @param guess for an installation that kept no record */
    private void restore(String address, String attribute, String guess) {
        String value = former.of(attribute, guess);
        script.add(address
                + (value.isEmpty()
                        ? ":undefine-attribute(name=" + attribute + ")"
                        : ":write-attribute(name=" + attribute + ",value=" + quote(value) + ")"));
    }

    private void when(String path, String command) {
        if (xml.has(path)) {
            script.add(command);
        }
    }

    private static String propertyXml(String name) {
        return "//system-properties/property[@name='" + name + "']";
    }

    private void planServer() {
        if (!xml.has(EXTENSION_XML)) {
            former.note(EXTENSION, "");
            script.add(EXTENSION + ":add");
        }
        if (!xml.declares(SUBSYSTEM_NAMESPACE)) {
            former.note(SUBSYSTEM, "");
            script.add(SUBSYSTEM + ":add");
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
        RECOVERY.forEach((property, value) -> {
            if (!xml.has(propertyXml(property))) {
                former.note(property, "");
                script.add("/system-property=" + property + ":add(value=" + value + ")");
            }
        });
    }

    /** Last, since every application depends on the defaults, and so must never find them without their adapter. */
    private void planDefaults(InstallPlan wanted) {
        String binding = "//default-bindings[@jms-connection-factory='java:/" + InstallPlan.FACTORY + "']";
        boolean asDefault = xml.has(binding)
                || wanted.isDefault(
                        xml.has(
                                "//pooled-connection-factory | //default-bindings[@jms-connection-factory] | //mdb/resource-adapter-ref[@resource-adapter-name!='parley.rar']"));
        // Without a default adapter WildFly deploys no message-driven bean at all.
        if ((asDefault || !xml.has("//mdb/resource-adapter-ref"))
                && !xml.text(DEFAULT_ADAPTER_XML).equals("parley.rar")) {
            former.note(DEFAULT_ADAPTER, xml.text(DEFAULT_ADAPTER_XML));
            script.add("/subsystem=ejb3:write-attribute(name=" + DEFAULT_ADAPTER + ",value=parley.rar)");
        }
        if (asDefault && !xml.has(binding)) {
            former.note(DEFAULT_FACTORY, xml.text(DEFAULT_FACTORY_XML));
            script.add("/subsystem=ee/service=default-bindings:write-attribute(name=jms-connection-factory,value=java:/"
                    + InstallPlan.FACTORY + ")");
        }
    }

    private void planAdapter(InstallPlan wanted, String hash) {
        unless(
                "//deployment[@name='parley.rar']/content[@sha1='" + former.of(hash, hash) + "']",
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

    private void unless(String path, String command) {
        if (!xml.has(path)) {
            script.add(command);
        }
    }

    /** True if it replaced another version. */
    private boolean writeModule(Path rar) throws IOException {
        Path jar = Files.createDirectories(target.home.resolve("modules/io/parley/api/main"))
                .resolve("parley-api.jar");
        boolean existed = Files.exists(jar);
        Files.writeString(jar.resolveSibling("module.xml"), MODULE_XML);
        return new ApiJar(rar).writeTo(jar) && existed;
    }

    private static String sha1(Path file) throws IOException {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(Files.readAllBytes(file)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-1", e);
        }
    }
}
