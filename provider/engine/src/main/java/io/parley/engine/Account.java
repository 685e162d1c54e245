package io.parley.engine;

import org.jspecify.annotations.Nullable;

/** The heap and disk that a queue or a service's dialogs take; or the sum of those of a database or login. */
final class Account {
    final Name name;
    long heapBytes;
    long diskBytes;

    @Nullable
    Account database;

    /** Whoever last sent to it, in this run. */
    @Nullable
    Account login;

    enum Type {
        QUEUE,
        SERVICE,
        DATABASE,
        LOGIN
    }

    record Name(Type type, String database, String key) {}

    Account(Name name) {
        this.name = name;
    }

    void add(long heap, long disk) {
        heapBytes += heap;
        diskBytes += disk;
        if (database != null) {
            database.add(heap, disk);
        }
        if (login != null) {
            login.add(heap, disk);
        }
    }

    void moveTo(@Nullable Account other) {
        if (login != null) {
            login.add(-heapBytes, -diskBytes);
        }
        login = other;
        if (login != null) {
            login.add(heapBytes, diskBytes);
        }
    }
}
