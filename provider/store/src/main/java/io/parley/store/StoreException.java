package io.parley.store;

import java.io.IOException;
import java.nio.file.Path;

/** The data directory is in use, damaged or failing. The message names the file, the cause and the next step. */
public final class StoreException extends IOException {
    private static final long serialVersionUID = 1L;

    private static final String REMEDY =
            " Check the disk, then restore a backup, or see what parley verify can salvage.";

    public StoreException(String message) {
        super(message);
    }

    public StoreException(String message, Throwable cause) {
        super(message, cause);
    }

    static StoreException heldBy(Path dir, String holder) {
        return new StoreException("The data directory " + dir + " is in use by " + holder
                + ". Stop that broker, connect to it, or choose another directory.");
    }

    public static StoreException damaged(Path file, long offset, String cause) {
        return new StoreException(file + " is damaged at offset " + offset + ": " + cause + "." + REMEDY);
    }

    public static StoreException missing(Path file, String content) {
        return new StoreException(file + " is missing, with " + content + "." + REMEDY);
    }

    /** Whether bytes are wrong or missing, so that another try cannot help. */
    public boolean isDamage() {
        return String.valueOf(getMessage()).endsWith(REMEDY);
    }

    /** The message without its next step. */
    public String finding() {
        return String.valueOf(getMessage()).replace(REMEDY, "");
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
