package io.parley.broker.instance;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Logs the engine's warnings outside its turn: each text once a minute, and at most a hundred a minute. Thread-safe. */
final class Warnings {
    private static final int PER_MINUTE = 100;

    private final Consumer<String> log;
    private final Set<String> recent = new HashSet<>();
    private long minuteEndsMillis;

    Warnings(Consumer<String> log) {
        this.log = log;
    }

    synchronized void add(String text, long nowMillis, Executor executor) {
        if (nowMillis >= minuteEndsMillis) {
            minuteEndsMillis = nowMillis + 60_000;
            recent.clear();
        }
        if (recent.size() < PER_MINUTE && recent.add(text)) {
            String suffix = recent.size() == PER_MINUTE ? " (Further warnings in this minute are left out.)" : "";
            executor.execute(() -> log.accept(oneLine(text) + suffix));
        }
    }

    /** Names and causes are users' text, and must not forge a line of the log. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cntrl}\\p{Zl}\\p{Zp}\\x85]", " ");
    }
}
