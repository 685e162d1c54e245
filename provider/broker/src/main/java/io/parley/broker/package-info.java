/**
 * The running instance: the threads that join engine, store and wire. It may touch all of those; only the command line
 * touches it.
 */
@NullMarked
package io.parley.broker;

import org.jspecify.annotations.NullMarked;
