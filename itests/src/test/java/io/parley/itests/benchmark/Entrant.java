package io.parley.itests.benchmark;

/** A row of the comparison. */
interface Entrant {
    /** One round, on a fresh directory or queue. */
    Run.Result run(Workload workload, long millis) throws Exception;
}
