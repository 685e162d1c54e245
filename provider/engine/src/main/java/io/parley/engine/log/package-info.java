/**
 * The records of the log and of snapshots. Their layout is a stored format. It may touch the engine's codec and plain
 * types, and does no I/O.
 */
@NullMarked
package io.parley.engine.log;

import org.jspecify.annotations.NullMarked;
