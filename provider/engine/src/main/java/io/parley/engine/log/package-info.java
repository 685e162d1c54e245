/** The records of the log and of snapshots. Their layout is a stored format. */
@NullMarked
package io.parley.engine.log;

import org.jspecify.annotations.NullMarked;
