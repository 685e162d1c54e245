/**
 * Applies records to the state, and writes the state back as records. It may use {@code transaction} and the packages
 * below that.
 */
@NullMarked
package io.parley.engine.recovery;

import org.jspecify.annotations.NullMarked;
