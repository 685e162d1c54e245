package io.parley.itests.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.itests.Manual;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The package, as a stranger gets it: unpacked to a path with spaces, and installed into a fresh WildFly. */
class PackageIT {
    private static final String VERSION = System.getProperty("parley.version");
    private static final String ARCHIVE = "provider/cli/target/parley-" + VERSION + ".tar.gz";
    private static final String POM = """
   <project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
   <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
   <dependencies>
   <dependency><groupId>io.parley</groupId><artifactId>parley-api</artifactId><version>%s</version><scope>provided</scope></dependency>
   <dependency><groupId>jakarta.platform</groupId><artifactId>jakarta.jakartaee-api</artifactId><version>10.0.0</version><scope>provided</scope></dependency>
   </dependencies></project>
   """;
    private static final String SERVLET = """
   package shop;
   @jakarta.servlet.annotation.WebServlet("/order")
   public class Buyer extends jakarta.servlet.http.HttpServlet {
       @jakarta.inject.Inject jakarta.jms.JMSContext context;
       protected void doGet(jakarta.servlet.http.HttpServletRequest in, jakarta.servlet.http.HttpServletResponse out) throws java.io.IOException {
           var dialog = io.parley.api.Dialogs.of(context).begin("//parley/Client").to("Shop").open();
           dialog.send("DEFAULT", "tea");
           out.getWriter().print(dialog.receive(java.time.Duration.ofMinutes(1)).orElseThrow().text());
       }
   }
   """;

    @TempDir
    Path directory;

    private static String run(Path where, String... command) throws Exception {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(where.toFile()).redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private Path unpack(Path archive) throws Exception {
        Path folder = Files.createDirectory(directory.resolve("my tools"));
        run(folder, "tar", "xzf", archive.toAbsolutePath().toString());
        return folder.resolve("parley-" + VERSION);
    }

    private Path writeApplication() throws IOException {
        Path sources = Files.createDirectories(directory.resolve("shop/src/main/java/shop"));
        Files.writeString(sources.resolve("Shop.java"), Manual.bean());
        Files.writeString(sources.resolve("Buyer.java"), SERVLET);
        return sources;
    }

    private void assertServes(Path home, Path classes) throws Exception {
        try (WildFlyServer server = new WildFlyServer(
                Files.createDirectory(directory.resolve("my server")), "standalone.xml", xml -> xml)) {
            run(
                    directory,
                    home.resolve("bin/parley").toString(),
                    "install",
                    server.home().get(0),
                    server.home().get(1),
                    "--server-dir",
                    server.base.toString());
            server.start();
            server.deploy(server.export(Deployments.war("shop", Manual.definitions())
                    .addAsResource(classes.resolve("shop").toFile(), "shop")));
            assertThat(server.get("/shop/order")).isEqualTo("Receipt for tea");
        }
    }

    @Test
    void thePackageOfThisBuildRunsTheReadmesBean() throws Exception {
        Path home = unpack(Path.of("..", ARCHIVE));
        String parley = home.resolve("bin/parley").toString();
        assertThat(home.toFile().list()).contains("LICENSE", "NOTICE", "THIRD-PARTY.txt", "parley.rar", "docs");
        assertThat(home.resolve("bin/parley.bat")).content().contains("\r\n");
        List<String> commands = Pattern.compile("(?m)^  ([a-z-]+) ")
                .matcher(run(directory, parley, "--help").split("Commands:")[1])
                .results()
                .map(found -> found.group(1))
                .toList();
        assertThat(commands).contains("server", "verify");
        for (String command : commands) {
            assertThat(run(directory, parley, command, "--help")).startsWith("Usage: parley " + command);
            assertThat(run(directory, parley, command, "--version")).isEqualTo("Parley " + VERSION + "\n");
            assertThat(home.resolve("completion/parley.bash")).content().contains(command);
        }
        Path classes = Files.createDirectory(directory.resolve("classes"));
        Path sources = writeApplication();
        for (String name : List.of("Shop.java", "Buyer.java")) {
            Manual.compile(
                    sources.resolve(name),
                    home.resolve("lib/parley-api-" + VERSION + ".jar")
                            + File.pathSeparator
                            + Deployments.jarOf(jakarta.ejb.MessageDriven.class),
                    classes);
        }
        assertServes(home, classes);
    }

    @Test
    @Tag("long")
    void twoClonesBuildTheSamePackageAndMavenFindsItsArtifacts() throws Exception {
        String repository = "-Dmaven.repo.local=" + repositoryWithoutParley();
        List<Path> clones = List.of(directory.resolve("a clone"), directory.resolve("another"));
        for (Path clone : clones) {
            run(
                    directory,
                    "git",
                    "clone",
                    "-q",
                    Path.of("..").toRealPath().toUri().toString(),
                    clone.toString());
            run(clone, "mvn", "-B", "-q", repository, "-DskipTests", "-pl", "provider/cli", "-am", "install");
        }
        for (String file : List.of(
                ARCHIVE,
                "provider/api/target/parley-api-" + VERSION + "-javadoc.jar",
                "provider/api/target/parley-api-" + VERSION + "-sources.jar")) {
            assertThat(Files.mismatch(clones.get(0).resolve(file), clones.get(1).resolve(file)))
                    .as(file)
                    .isEqualTo(-1);
        }
        writeApplication();
        Files.writeString(directory.resolve("shop/pom.xml"), POM.formatted(VERSION));
        run(directory.resolve("shop"), "mvn", "-B", "-q", repository, "compile");
        assertServes(unpack(clones.get(0).resolve(ARCHIVE)), directory.resolve("shop/target/classes"));
    }

    /** Links to the user's local repository, which so saves the downloads and gets none of Parley. */
    private Path repositoryWithoutParley() throws IOException {
        Path own = Path.of(System.getProperty("localRepository"));
        Path made = directory.resolve("repository");
        for (String folder : List.of("", "io")) {
            Files.createDirectories(made.resolve(folder));
            for (String name : own.resolve(folder).toFile().list()) {
                if (!List.of("io", "parley").contains(name)) {
                    Files.createSymbolicLink(
                            made.resolve(folder).resolve(name),
                            own.resolve(folder).resolve(name));
                }
            }
        }
        return made;
    }
}
