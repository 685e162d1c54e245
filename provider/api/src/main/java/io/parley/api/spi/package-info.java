/**
 * How the API finds its implementation. Not for applications. It touches only the API.
 */
@NullMarked
package io.parley.api.spi;

import org.jspecify.annotations.NullMarked;
