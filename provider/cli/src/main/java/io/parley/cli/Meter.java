package io.parley.cli;

import io.parley.broker.Backups;
import io.parley.store.Progress;
import java.util.concurrent.TimeUnit;

/** Shows the progress of a long operation on standard error: nothing in its first second, then a line in each. */
final class Meter implements Progress {
    private long shownNanos = System.nanoTime();

    /** Findings go to standard output, a line each. */
    static Backups backups() {
        return new Backups(new Meter(), finding -> System.out.println(finding.replaceAll("\\p{Cntrl}", " ")));
    }

    @Override
    public void report(String step, long done, long total) {
        if (System.nanoTime() - shownNanos > TimeUnit.SECONDS.toNanos(1)) {
            shownNanos = System.nanoTime();
            System.err.println(step + ": " + 100 * done / Math.max(1, total) + "%");
        }
    }
}
