package io.parley.store;

/** Hears how far a long operation has come. */
public interface ProgressListener {
    ProgressListener NONE = (step, done, total) -> {};

    void report(String step, long done, long total);
}
