/**
 * Broker objects, and the statements that define them. It holds no run-time state, and does no I/O.
 */
@NullMarked
package io.parley.engine.catalog;

import org.jspecify.annotations.NullMarked;
