package io.parley.rar;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the adapter can tell about its server from system properties and the configuration file. */
final class ServerSetup {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSetup.class);
    private static final String PAYARA = "com.sun.aas.instanceRoot";
    private static final String WILDFLY = "jboss.server.data.dir";
    private static final Pattern CONFIG_OPTION = Pattern.compile("\\s(?:-c|--server-config)[= ](\\S+)");
    private static final Pattern DEFINITION = Pattern.compile(
            "(?s)<connection-definition\\s[^>]*io\\.parley\\.rar\\.[^>]*?(?:/>|>.*?</connection-definition>)");
    private static final Pattern POOL = Pattern.compile(
            "<connector-connection-pool(?=[^>]*connection-definition-name=\"jakarta\\.jms\\.)(?![^>]*resource-adapter-name=\"jmsra\")");

    private ServerSetup() {}

    static boolean isPayara() {
        return System.getProperty(PAYARA) != null;
    }

    static boolean isWildFly() {
        return System.getProperty(WILDFLY) != null;
    }

    static Path defaultDirectory() {
        return Path.of(System.getProperty(WILDFLY, System.getProperty(PAYARA, ".")), "parley");
    }

    /** Whether WildFly's node identifier is its file's default, which every copy of that file has. */
    static boolean hasSharedNodeId() {
        try {
            return isWildFly()
                    && System.getProperty("jboss.tx.node.id") == null
                    && hasDefaultNodeId(read(wildFlyFile()));
        } catch (IOException | InvalidPathException e) {
            LOG.warn(
                    "The server's configuration cannot be read. Make sure that no other server has its node identifier.",
                    e);
            return false;
        }
    }

    static boolean hasDefaultNodeId(String configuration) {
        return !configuration.contains("node-identifier=")
                || configuration.contains("node-identifier=\"${jboss.tx.node.id:");
    }

    static void warn(String url) {
        if (url.contains("payaramicro-rt")) {
            LOG.warn("Payara Micro deletes {} when it stops, with every message. Set parley.dataDir.", url);
        }

        try {
            List<String> faults = isPayara()
                    ? ofPayara(read(Path.of(System.getProperty(PAYARA), "config", "domain.xml")))
                    : ofWildFly(read(wildFlyFile()));
            faults.forEach(fault -> LOG.warn(
                    "XA recovery is not set up for Parley: {} A crash could then leave a transaction half done. Run parley install.",
                    fault));
        } catch (IOException | InvalidPathException e) {
            LOG.debug("The server's configuration cannot be read, so its recovery is not checked.", e);
        }
    }

    static List<String> ofPayara(String domain) {
        List<String> faults = new ArrayList<>();
        // The stock default-config has it on, and is only a template.
        if (!domain.replaceAll("(?s)<config [^>]*name=\"default-config\".*?</config>", "")
                .contains("automatic-recovery=\"true\"")) {
            faults.add("the transaction service has automatic-recovery off.");
        }
        if (!POOL.matcher(domain).find()) {
            faults.add("the server has no connector pool for the adapter.");
        }
        return faults;
    }

    static List<String> ofWildFly(String configuration) {
        List<String> faults = new ArrayList<>();
        List<String> definitions = DEFINITION
                .matcher(configuration)
                .results()
                .map(MatchResult::group)
                .toList();
        if (!definitions.isEmpty()
                && definitions.stream()
                        .noneMatch(each ->
                                each.contains("<recover-credential") && !each.contains("no-recovery=\"true\""))) {
            faults.add("no connection definition has a recovery-username.");
        }
        return faults;
    }

    private static Path wildFlyFile() {
        Matcher option = CONFIG_OPTION.matcher(System.getProperty("sun.java.command", ""));
        return Path.of(
                System.getProperty("jboss.server.config.dir", ""), option.find() ? option.group(1) : "standalone.xml");
    }

    private static String read(Path file) throws IOException {
        return Files.readString(file, StandardCharsets.ISO_8859_1);
    }
}
