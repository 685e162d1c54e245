/** What instances say to each other. Its layout is a wire format. */
@NullMarked
package io.parley.engine.link;

import org.jspecify.annotations.NullMarked;
