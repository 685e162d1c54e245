/**
 * The rules, as one state machine with no threads, clock, randomness or I/O of its own. Only the broker may touch it.
 */
@NullMarked
package io.parley.engine;

import org.jspecify.annotations.NullMarked;
