/**
 * Checks and stages CREATE, ALTER, DROP and GRANT. It may use {@code transaction} and the packages below that.
 */
@NullMarked
package io.parley.engine.definition;

import org.jspecify.annotations.NullMarked;
