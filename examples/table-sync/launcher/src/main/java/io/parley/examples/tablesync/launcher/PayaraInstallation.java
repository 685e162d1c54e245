package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Payara domain, set up by {@code parley install}. */
final class PayaraInstallation implements Installation {
    private final Path base;
    private final AppClient app;
    private final List<String> command;
    private boolean booted;

    PayaraInstallation(Path build, Path base, int httpPort, Map<String, String> properties, AppClient app)
            throws IOException {
        this.base = base;
        this.app = app;
        PayaraDomain domain = new PayaraDomain(build.resolve("payara"), base, httpPort, 0);
        // The options are those that standalone.xml explains.
        domain.setDefaultDatabase(
                "org.h2.jdbcx.JdbcDataSource",
                false,
                "jdbc:h2:file:${com.sun.aas.instanceRoot}/table-sync;WRITE_DELAY=0;LOCK_TIMEOUT=60000;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE");
        PayaraDomain.java(List.of(
                "-jar",
                build.resolve("../../../../provider/cli/target/parley.jar")
                        .normalize()
                        .toString(),
                "install",
                "--payara",
                build.resolve("payara").toString(),
                "--server-dir",
                base.toString()));
        Files.copy(
                build.resolve("deployments/table-sync-app.war"),
                Files.createDirectories(base.resolve("autodeploy")).resolve("table-sync.war"));
        command = domain.command(properties);
    }

    @Override
    public List<String> command() {
        return command;
    }

    @Override
    public void forgetBoot() {
        booted = false;
    }

    @Override
    public String bootOutcome() {
        try {
            // Payara leaves no sign of having started its applications.
            booted = booted || app.tally() != null;
        } catch (IOException notYet) {
            return Files.exists(base.resolve("autodeploy/table-sync.war_deployFailed")) ? "error" : "";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return booted ? "success" : "";
    }
}
