package io.parley.examples.tablesync.launcher;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.StringWriter;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.apache.commons.io.FileUtils;

/** A copy of Payara's stock domain that listens only on loopback, joins no cluster and calls nobody. */
public final class PayaraDomain {
    private final Path home;
    private final Path base;
    private final Path file;

    /** @param adminPort 0 for any free port */
    public PayaraDomain(Path home, Path base, int httpPort, int adminPort) throws IOException {
        this.home = home;
        this.base = base;
        this.file = base.resolve("config/domain.xml");
        FileUtils.copyDirectory(home.resolve("glassfish/domains/domain1").toFile(), base.toFile(), false);
        Files.writeString(file, confine(Files.readString(file), httpPort, adminPort == 0 ? freePort() : adminPort));
    }

    /** The same changes, for any {@code domain.xml}. */
    public static String confine(String domain, int httpPort, int adminPort) throws IOException {
        return domain.replace("address=\"0.0.0.0\"", "address=\"127.0.0.1\"")
                .replace("port=\"8080\"", "address=\"127.0.0.1\" port=\"" + httpPort + "\"")
                .replace("port=\"4848\"", "address=\"127.0.0.1\" port=\"" + adminPort + "\"")
                .replace("port=\"8181\"", "enabled=\"false\" port=\"8181\"")
                .replace("port=\"8686\"", "enabled=\"false\" port=\"8686\"")
                .replace("port=\"3700\"", "port=\"" + freePort() + "\"")
                .replace("port=\"3820\"", "enabled=\"false\" port=\"3820\"")
                .replace("port=\"3920\"", "enabled=\"false\" port=\"3920\"")
                .replace(";AUTO_SERVER=TRUE", "")
                .replaceAll(
                        "<hazelcast-config-specific-configuration[^>]*?(/?)>",
                        "<hazelcast-config-specific-configuration enabled=\"false\"$1>")
                .replaceFirst(
                        "<payara-executor-service-configuration",
                        "<phone-home-runtime-configuration enabled=\"false\"/><jms-service type=\"DISABLED\"/><payara-executor-service-configuration")
                .replace(
                        "<jvm-options>-Xmx512m</jvm-options>",
                        "<jvm-options>-Xmx768m</jvm-options><jvm-options>-XX:+UseSerialGC</jvm-options><jvm-options>-XX:TieredStopAtLevel=1</jvm-options>");
    }

    /** Puts a database behind {@code java:comp/DefaultDataSource}. */
    public void setDefaultDatabase(String className, boolean xa, String url) throws IOException {
        StringWriter pool = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(pool);
            xml.writeStartElement("jdbc-connection-pool");
            xml.writeAttribute("name", "Default");
            xml.writeAttribute("res-type", xa ? "javax.sql.XADataSource" : "javax.sql.DataSource");
            xml.writeAttribute("steady-pool-size", "0");
            xml.writeAttribute("max-pool-size", "64");
            xml.writeAttribute("datasource-classname", className);
            writeProperty(xml, "URL", url);
            writeProperty(xml, "user", "sa");
            writeProperty(xml, "password", "sa");
            xml.writeEndElement();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IOException("Payara's connection pool cannot be written.", e);
        }
        Files.writeString(
                file,
                Files.readString(file)
                        .replace("pool-name=\"H2Pool\"", "pool-name=\"Default\"")
                        .replace("</resources>", pool + "</resources>"));
    }

    private static void writeProperty(XMLStreamWriter xml, String name, String value) throws XMLStreamException {
        xml.writeEmptyElement("property");
        xml.writeAttribute("name", name);
        xml.writeAttribute("value", value);
    }

    /** The server's own command line, so that it can be our child and not asadmin's. */
    public List<String> command(Map<String, String> properties) throws IOException {
        List<String> lines = java(List.of(
                "-jar",
                home.resolve("glassfish/lib/client/appserver-cli.jar").toString(),
                "start-domain",
                "--dry-run",
                "--domaindir",
                requireNonNull(base.getParent()).toString(),
                base.getFileName().toString()));
        List<String> command = new ArrayList<>(lines.stream()
                .dropWhile(line -> !line.endsWith("java"))
                .takeWhile(line -> !line.isBlank() && !line.startsWith("Command "))
                .toList());
        int stdin = command.indexOf("-read-stdin");
        if (stdin >= 0) {
            command.subList(stdin, stdin + 2).clear();
        }
        properties.forEach((key, value) -> command.add(1, "-D" + key + "=" + value));
        return command;
    }

    static List<String> java(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1"));
        command.addAll(arguments);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.getOutputStream().close();
        List<String> lines = process.inputReader().lines().toList();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("Payara cannot be set up:\n" + String.join("\n", lines));
        }
        return lines;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, Servers.loopback())) {
            return socket.getLocalPort();
        }
    }
}
