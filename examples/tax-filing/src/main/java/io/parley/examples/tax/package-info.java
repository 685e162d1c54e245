/** A tax office that checks each return with a second service. */
@NullMarked
package io.parley.examples.tax;

import org.jspecify.annotations.NullMarked;
