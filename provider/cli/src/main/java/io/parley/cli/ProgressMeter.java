package io.parley.cli;

import io.parley.broker.Backups;
import io.parley.protocol.error.Plural;
import io.parley.store.ProgressListener;
import java.util.concurrent.TimeUnit;

/** Shows the progress of a long operation on standard error: nothing in its first second, then a line in each. */
final class ProgressMeter implements ProgressListener {
    private long shownNanos = System.nanoTime();

    /** Findings go to standard output, a line each. */
    static Backups backups() {
        return new Backups(new ProgressMeter(), finding -> System.out.println(finding.replaceAll("\\p{Cntrl}", " ")));
    }

    @Override
    public void report(String step, long done, long total) {
        if (isDue()) {
            System.err.println(step + ": " + 100 * done / Math.max(1, total) + "%");
        }
    }

    void count(long messages, String what) {
        if (isDue()) {
            System.err.println(Plural.of(messages, "message") + " " + what + " so far.");
        }
    }

    private boolean isDue() {
        boolean due = System.nanoTime() - shownNanos > TimeUnit.SECONDS.toNanos(1);
        shownNanos = due ? System.nanoTime() : shownNanos;
        return due;
    }
}
