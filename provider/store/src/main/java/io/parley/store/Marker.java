package io.parley.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files that keep a single broker from starting on a directory. */
public enum Marker {
    INCOMPLETE(
            "incomplete",
            "was left by a backup, restore or salvage that did not finish. Delete it, and run that again."),
    BACKUP("backup", "is a backup, which no broker may change. Bring it back with parley restore."),
    CLUSTER("cluster", "belongs to a node of a cluster. Start it with --node and --cluster, and reach it with --url.");

    private final String name;
    private final String meaning;

    Marker(String name, String meaning) {
        this.name = name;
        this.meaning = meaning;
    }

    public boolean isIn(Path dir) {
        return Files.isRegularFile(dir.resolve(name));
    }

    public void put(Path dir) throws IOException {
        Disk.REAL.replace(dir.resolve(name), out -> out.writeBytes("This directory " + meaning + "\n"));
    }

    public void remove(Path dir) throws IOException {
        Files.delete(dir.resolve(name));
        Disk.REAL.syncDirectory(dir);
    }

    public void refuse(Path dir) throws StoreException {
        if (isIn(dir)) {
            throw new StoreException("The directory " + dir + " " + meaning);
        }
    }
}
