package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** The servers and their temporary directory, which both go when the launcher ends, however it ends. */
final class Workspace {
    private final Path directory;
    private @Nullable Servers servers;
    private boolean keep;

    Workspace() throws IOException {
        directory = Files.createTempDirectory("table-sync-").toAbsolutePath();
    }

    synchronized Servers createServers(Path build, Platform ofA, Platform ofB) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp, "clean-up"));
        servers = new Servers(build, directory, ofA, ofB);
        return servers;
    }

    /** Leaves the directory behind, for the logs in it. */
    synchronized Path keep() {
        keep = true;
        return directory;
    }

    private synchronized void cleanUp() {
        if (servers != null) {
            servers.close();
        }
        if (keep) {
            return;
        }
        try {
            FileUtils.deleteDirectory(directory.toFile());
        } catch (IOException e) {
            System.err.println("table-sync: cannot remove " + directory + " (" + e + "). Remove it by hand.");
        }
    }
}
