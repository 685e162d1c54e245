/**
 * What a receive may take: selectors, suspect messages and prefetched ones. It may use {@code dialog} and the packages
 * below that.
 */
@NullMarked
package io.parley.engine.queue;

import org.jspecify.annotations.NullMarked;
