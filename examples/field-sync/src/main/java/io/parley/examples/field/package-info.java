/** A head office that feeds field laptops. */
@NullMarked
package io.parley.examples.field;

import org.jspecify.annotations.NullMarked;
