package io.parley.cli.install;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Properties;

/** The values that an installation has replaced, in a file beside the configuration. Empty means that there was none. */
final class FormerSettings {
    private final Path file;
    private final Properties values = new Properties();
    private boolean changed;

    FormerSettings(Path configuration) throws IOException {
        file = configuration.resolveSibling(configuration.getFileName() + ".parley-undo");
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file)) {
                values.load(in);
            }
        }
    }

    void note(String setting, String before) {
        values.setProperty(setting, before);
        changed = true;
    }

    boolean has(String setting) {
        return values.containsKey(setting);
    }

    String of(String setting, String unknown) {
        return values.getProperty(setting, unknown);
    }

    /** Call before the server is changed. */
    void save() throws IOException {
        if (changed) {
            StringWriter text = new StringWriter();
            values.store(text, "What parley install --uninstall puts back");
            Path next = Files.writeString(file.resolveSibling(file.getFileName() + ".new"), text.toString());
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Call once all has been put back. */
    void finish(boolean wasInstalled, Path place) throws IOException {
        boolean recorded = Files.deleteIfExists(file);
        System.err.println(
                wasInstalled
                        ? "Parley is uninstalled from " + place + ". Its data directory is kept."
                                + (recorded
                                        ? ""
                                        : " Its installation left no record, so the settings of XA recovery stay as they are.")
                        : "Parley is not installed in " + place + ".");
    }
}
