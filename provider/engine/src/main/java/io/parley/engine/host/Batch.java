package io.parley.engine.host;

import io.parley.engine.log.Change;
import java.util.List;

/** The records of whole turns, to be stored all or nothing, and the stamp of the last record. */
public record Batch(List<Change> changes, long stamp) {}
