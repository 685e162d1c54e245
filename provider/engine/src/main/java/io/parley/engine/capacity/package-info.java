/**
 * Room for messages: quotas, the shares of heap and disk, and the writing of bodies. It may use {@code access} and the
 * packages below that.
 */
@NullMarked
package io.parley.engine.capacity;

import org.jspecify.annotations.NullMarked;
