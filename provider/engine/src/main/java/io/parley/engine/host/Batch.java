package io.parley.engine.host;

import io.parley.engine.log.Change;
import java.util.List;

/** Whole turns' records, to be stored all or nothing, and the stamp of the last. */
public record Batch(List<Change> changes, long stamp) {}
