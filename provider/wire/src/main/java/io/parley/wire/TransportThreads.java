package io.parley.wire;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transport's threads: event loops, and workers for what may block. A link uses at most two workers at a time. */
final class TransportThreads {
    private static final Logger LOG = LoggerFactory.getLogger(TransportThreads.class);
    private static final int LOOPS = 2;
    private static final long IDLE_SECONDS = 30;
    private static final long STOP_SECONDS = 10;

    private final List<Thread> loopThreads = new ArrayList<>();
    private final List<Thread> workerThreads = new ArrayList<>();
    private final EventLoopGroup loops = new NioEventLoopGroup(LOOPS, factory("parley-wire-io", loopThreads));
    private final ThreadPoolExecutor workers = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            SECONDS,
            new SynchronousQueue<>(),
            factory("parley-wire-worker", workerThreads),
            // A promised listener call is made even after a stop, and never under the caller's locks.
            (task, pool) -> pool.getThreadFactory().newThread(task).start());

    /** Runs a task on the channel's event loop, unless that has stopped, which also closed the channel. */
    static void onLoop(Channel channel, Runnable task) {
        try {
            channel.eventLoop().execute(task);
        } catch (RejectedExecutionException e) {
            LOG.trace("The event loop of {} has stopped", channel, e);
        }
    }

    private static ThreadFactory factory(String name, List<Thread> made) {
        return task -> {
            Thread thread = new FastThreadLocalThread(task, name);
            thread.setDaemon(true);
            // Inheriting the caller's loader would keep an undeployed application alive.
            thread.setContextClassLoader(TransportThreads.class.getClassLoader());
            synchronized (made) {
                made.removeIf(old -> old.getState() == Thread.State.TERMINATED);
                made.add(thread);
            }
            return thread;
        };
    }

    EventLoopGroup loops() {
        return loops;
    }

    Executor workers() {
        return workers;
    }

    /** Closes every channel, then lets the workers make the listener calls that this causes. */
    @SuppressWarnings("FutureReturnValueIgnored") // The threads themselves are joined.
    void stop() {
        long deadlineNanos = System.nanoTime() + SECONDS.toNanos(STOP_SECONDS);
        loops.shutdownGracefully(0, STOP_SECONDS, SECONDS);
        join(loopThreads, deadlineNanos);
        workers.shutdown();
        join(workerThreads, deadlineNanos);
    }

    private static void join(List<Thread> made, long deadlineNanos) {
        List<Thread> threads;
        synchronized (made) {
            threads = new ArrayList<>(made);
        }
        threads.remove(Thread.currentThread());
        boolean interrupted = false;
        for (Thread thread : threads) {
            while (thread.isAlive() && deadlineNanos - System.nanoTime() > 0) {
                try {
                    NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            if (thread.isAlive()) {
                LOG.warn("{} is still busy {} s after the transport closed. Take a thread dump.", thread, STOP_SECONDS);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
