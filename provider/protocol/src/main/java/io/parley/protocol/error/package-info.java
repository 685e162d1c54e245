/**
 * Error numbers, the exception that carries one, and the limits on sizes. It uses nothing else of Parley.
 */
@NullMarked
package io.parley.protocol.error;

import org.jspecify.annotations.NullMarked;
