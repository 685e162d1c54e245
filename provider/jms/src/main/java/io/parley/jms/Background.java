package io.parley.jms;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The client's own threads. They end soon after their work, and never keep a JVM or an application's classes alive. */
public final class Background {
    private static final Executor THREADS =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = new Thread(null, task, "parley-client", 0, false);
                thread.setDaemon(true);
                thread.setContextClassLoader(Background.class.getClassLoader());
                return thread;
            });

    private Background() {}

    public static void run(Runnable task) {
        THREADS.execute(task);
    }
}
