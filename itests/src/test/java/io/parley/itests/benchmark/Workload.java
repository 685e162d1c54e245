package io.parley.itests.benchmark;

import io.parley.itests.benchmark.Contender.Shape;
import java.util.List;

/**
 * What clients do, with 1 KiB bodies over 1,024 keys.
 *
 * @param batch how many messages a transaction has
 * @param perSecond the pace of all producers together; 0 for as fast as they can
 */
record Workload(String name, Shape shape, Style style, int producers, int consumers, int batch, int perSecond) {
    enum Style {
        LOCAL,
        XA,
        /** Not transacted, to listeners. */
        NON_PERSISTENT,
        /** The same, and each listener gets every message. */
        TOPIC,
        /** Persistent, to listeners, of which one spends 3 s on a message. */
        SLOW_KEY;

        boolean listens() {
            return this != LOCAL && this != XA;
        }
    }

    static final Workload BUSY = new Workload("16x16", Shape.IN_PROCESS, Style.LOCAL, 16, 16, 1, 0);

    static final List<Workload> ALL = List.of(
            new Workload("1x1", Shape.IN_PROCESS, Style.LOCAL, 1, 1, 1, 0),
            BUSY,
            new Workload("batches", Shape.IN_PROCESS, Style.LOCAL, 4, 4, 100, 0),
            new Workload("xa", Shape.IN_PROCESS, Style.XA, 16, 16, 1, 0),
            new Workload("1x1-tcp", Shape.TCP, Style.LOCAL, 1, 1, 1, 0),
            new Workload("16x16-tcp", Shape.TCP, Style.LOCAL, 16, 16, 1, 0),
            new Workload("batches-tcp", Shape.TCP, Style.LOCAL, 4, 4, 100, 0),
            new Workload("xa-tcp", Shape.TCP, Style.XA, 16, 16, 1, 0),
            new Workload("linked", Shape.LINKED, Style.LOCAL, 4, 4, 100, 0),
            new Workload("replicated", Shape.REPLICATED, Style.LOCAL, 16, 16, 1, 0),
            new Workload("non-persistent", Shape.IN_PROCESS, Style.NON_PERSISTENT, 1, 1, 1, 0),
            new Workload("topic", Shape.IN_PROCESS, Style.TOPIC, 1, 10, 1, 0),
            new Workload("slow-key", Shape.IN_PROCESS, Style.SLOW_KEY, 1, 4, 1, 500));

    /** Whether Parley also runs it on keyed dialogs. */
    boolean hasKeyedRow() {
        return !style.listens() && (shape == Shape.IN_PROCESS || shape == Shape.TCP);
    }

    Workload paced(String other, int rate) {
        return new Workload(other, shape, style, producers, consumers, batch, rate);
    }
}
