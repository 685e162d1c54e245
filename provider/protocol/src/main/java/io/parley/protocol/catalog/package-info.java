/**
 * Definitions, the statements that change them, and the catalog that holds them. It may use {@code codec} and
 * {@code error}.
 */
@NullMarked
package io.parley.protocol.catalog;

import org.jspecify.annotations.NullMarked;
