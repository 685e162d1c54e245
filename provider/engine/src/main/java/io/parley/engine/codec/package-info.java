/**
 * Turns records into bytes and back, for the log, snapshots and frames. It touches nothing else.
 */
@NullMarked
package io.parley.engine.codec;

import org.jspecify.annotations.NullMarked;
