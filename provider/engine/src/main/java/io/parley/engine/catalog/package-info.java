/** Broker objects, and the statements that define them. */
@NullMarked
package io.parley.engine.catalog;

import org.jspecify.annotations.NullMarked;
