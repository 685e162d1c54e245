package io.parley.tds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RequestQueueTest {
    @Test
    void requestsThatBlockHoldUpNoOther() throws InterruptedException {
        ExecutorService workers = Executors.newCachedThreadPool();
        RequestQueue queue = new RequestQueue(workers);
        CountDownLatch begun = new CountDownLatch(200);
        CompletableFuture<Void> end = new CompletableFuture<>();
        try {
            for (int i = 0; i < 200; i++) {
                queue.execute(() -> {
                    begun.countDown();
                    end.join();
                });
            }
            assertThat(begun.await(1, TimeUnit.MINUTES)).isTrue();
        } finally {
            end.complete(null);
            workers.shutdown();
        }
    }

    @Test
    void itGoesOnAfterAWorkerCouldNotBeStarted() {
        AtomicBoolean exhausted = new AtomicBoolean(true);
        RequestQueue queue = new RequestQueue(worker -> {
            if (exhausted.getAndSet(false)) {
                throw new RejectedExecutionException();
            }
            worker.run();
        });
        List<String> ran = new ArrayList<>();
        assertThatThrownBy(() -> queue.execute(() -> ran.add("first"))).isInstanceOf(RejectedExecutionException.class);
        queue.execute(() -> ran.add("second"));
        assertThat(ran).containsExactlyInAnyOrder("first", "second");
    }
}
