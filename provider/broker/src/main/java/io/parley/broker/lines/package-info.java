/** Messages as JSON Lines: what export writes, and what import reads and sends. */
@NullMarked
package io.parley.broker.lines;

import org.jspecify.annotations.NullMarked;
