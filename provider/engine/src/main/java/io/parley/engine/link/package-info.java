/**
 * What instances say to each other. Its layout is a wire format. It may touch the engine's codec and plain types, and
 * does no I/O.
 */
@NullMarked
package io.parley.engine.link;

import org.jspecify.annotations.NullMarked;
