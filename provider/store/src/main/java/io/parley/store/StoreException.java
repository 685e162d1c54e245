package io.parley.store;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The data directory is in use, damaged or failing. The message names the file, the cause and the next step. */
public final class StoreException extends IOException {
    private static final long serialVersionUID = 1L;

    private static final String REMEDY =
            " Check the disk, then restore a backup, or see what parley verify can salvage.";

    /** What is wrong or missing, if this is damage. */
    private final @Nullable String damage;

    public StoreException(String message) {
        super(message);
        this.damage = null;
    }

    public StoreException(String message, Throwable cause) {
        super(message, cause);
        this.damage = null;
    }

    private StoreException(Path file, String fault) {
        super(file + fault + REMEDY);
        this.damage = file + fault;
    }

    static StoreException heldBy(Path dir, String holder) {
        return new StoreException("The data directory " + dir + " is in use by " + holder
                + ". Stop that broker, connect to it, or choose another directory.");
    }

    public static StoreException damaged(Path file, long offset, String cause) {
        return new StoreException(file, " is damaged at offset " + offset + ": " + cause + ".");
    }

    public static StoreException missing(Path file, String content) {
        return new StoreException(file, " is missing, with " + content + ".");
    }

    /** Whether bytes are wrong or missing, so that another try cannot help. */
    public boolean isDamage() {
        return damage != null;
    }

    /** The message without its next step. */
    public String finding() {
        return damage != null ? damage : String.valueOf(getMessage());
    }

    static StoreException failed(String action, Path path, Throwable cause) {
        return cause instanceof StoreException explained
                ? explained
                : new StoreException(
                        "Cannot " + action + " " + path + ": " + cause
                                + ". Check the disk's health, free space and permissions.",
                        cause);
    }

    static StoreException closed(Path path) {
        return new StoreException("The store that holds " + path + " is closed. Open it again.");
    }
}
