package io.parley.engine.table;

import org.jspecify.annotations.Nullable;

/** The heap and disk that a queue or a service's dialogs take; or the sum of those of a database or login. */
public final class UsageAccount {
    public final Name name;
    public long heapBytes;
    public long diskBytes;

    public @Nullable UsageAccount database;

    /** The account of the login that last sent to it, in this run. */
    public @Nullable UsageAccount login;

    /** What an account counts for. */
    public enum Type {
        QUEUE,
        SERVICE,
        DATABASE,
        LOGIN
    }

    /** Identifies an account. */
    public record Name(Type type, String database, String key) {}

    public UsageAccount(Name name) {
        this.name = name;
    }

    public void add(long heap, long disk) {
        heapBytes += heap;
        diskBytes += disk;
        if (database != null) {
            database.add(heap, disk);
        }
        if (login != null) {
            login.add(heap, disk);
        }
    }

    public void moveTo(@Nullable UsageAccount other) {
        if (login != null) {
            login.add(-heapBytes, -diskBytes);
        }
        login = other;
        if (login != null) {
            login.add(heapBytes, diskBytes);
        }
    }
}
