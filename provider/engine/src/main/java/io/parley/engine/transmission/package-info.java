/**
 * Moves messages from a transmission queue to their target's queue, here or over a link. It may use {@code dialog} and
 * the packages below that.
 */
@NullMarked
package io.parley.engine.transmission;

import org.jspecify.annotations.NullMarked;
