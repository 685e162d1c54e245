/** How the API finds its implementation. Not for applications. */
@NullMarked
package io.parley.api.spi;

import org.jspecify.annotations.NullMarked;
