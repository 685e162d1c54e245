package io.parley.broker;

/** The broker's own threads. */
final class Threads {
    private Threads() {}

    static Thread create(String name, Runnable body) {
        Thread thread = new Thread(null, body, name, 0, false);
        thread.setDaemon(true);
        // The caller's loader may be an application's, which must be free to go at undeployment.
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }

    static Thread start(String name, Runnable body) {
        Thread thread = create(name, body);
        thread.start();
        return thread;
    }

    /** Waits for a thread's end, keeping an interrupt for later. */
    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive() && thread != Thread.currentThread()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
