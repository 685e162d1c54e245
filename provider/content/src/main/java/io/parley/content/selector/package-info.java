/**
 * Parses and evaluates message selectors. It may use the modules {@code protocol} and {@code sql}.
 */
@NullMarked
package io.parley.content.selector;

import org.jspecify.annotations.NullMarked;
