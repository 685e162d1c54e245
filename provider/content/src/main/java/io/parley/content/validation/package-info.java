/**
 * Checks a body against its message type's validation. It may use the modules {@code protocol} and {@code sql}.
 */
@NullMarked
package io.parley.content.validation;

import org.jspecify.annotations.NullMarked;
