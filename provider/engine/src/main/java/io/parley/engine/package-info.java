/** The rules, as one state machine with no threads, clock, randomness or I/O of its own. */
@NullMarked
package io.parley.engine;

import org.jspecify.annotations.NullMarked;
