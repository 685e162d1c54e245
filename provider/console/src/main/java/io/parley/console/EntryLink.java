package io.parley.console;

import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the console's unspent link in the data directory, whose reader has full rights anyway. */
public final class EntryLink {
    private static final Logger LOG = LoggerFactory.getLogger(EntryLink.class);

    private final @Nullable Path file;

    EntryLink(Port.@Nullable Home home) {
        file = home == null ? null : fileIn(home.directory());
    }

    /** The link of the console that runs on a data directory. */
    public static String read(Path directory) {
        try {
            return Files.readString(fileIn(directory)).strip();
        } catch (NoSuchFileException e) {
            throw new BrokerException(
                    Errors.UNAVAILABLE,
                    "No console runs on " + directory + ". Check the path, or start the broker with its console.",
                    e);
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.STORAGE, "Cannot read the link: " + e + ". Run this as the broker's user.", e);
        }
    }

    /** With null, takes it away. A console without it is still better than none, as on a full disk. */
    void put(@Nullable String link) {
        try {
            if (file != null && link == null) {
                Files.deleteIfExists(file);
            } else if (file != null) {
                // Only its owner can read a temporary file.
                Path draft = Files.createTempFile(file.getParent(), "console", ".tmp");
                Files.move(Files.writeString(draft, link + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            LOG.warn("parley console cannot print a new link, since {} cannot be written: {}", file, e.toString());
        }
    }

    private static Path fileIn(Path directory) {
        return directory.resolve("console.link");
    }
}
