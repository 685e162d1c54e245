package io.parley.itests.adapter.app;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.enterprise.inject.spi.CDI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Each kind of thread that Jakarta EE gives an application commits rows and messages together. */
public interface SenderCases {
    @Test
    default void aSingletonAndItsAsynchronousMethodSend() throws Exception {
        Dispatch dispatch = CDI.current().select(Dispatch.class).get();
        dispatch.now("undone", false);
        dispatch.now("now", true);
        dispatch.later("undone", false).get();
        dispatch.later("later", true).get();

        expect("now", "later");
    }

    @Test
    default void aManagedTaskSends() throws Exception {
        sendOn(CDI.current().select(Dispatch.class).get().executor());
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    default void aBeanSendsOnAVirtualThread() throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try {
            assertThat(sendOn(threads)).startsWith("VirtualThread");
        } finally {
            threads.shutdown();
        }
    }

    /** Returns the thread's description. */
    private static String sendOn(ExecutorService executor) throws Exception {
        Dispatch dispatch = CDI.current().select(Dispatch.class).get();
        String thread = executor.submit(() -> {
                    dispatch.now("undone", false);
                    dispatch.now("task", true);
                    return Thread.currentThread().toString();
                })
                .get();
        expect("task");
        return thread;
    }

    private static void expect(String... bodies) {
        assertThat(Fixture.get().ledger().rows("dispatch")).containsExactly(bodies);
        assertThat(Fixture.get().drain("Dispatched")).containsExactly(bodies);
    }
}
