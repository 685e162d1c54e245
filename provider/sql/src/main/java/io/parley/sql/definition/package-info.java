/**
 * Turns parsed definition statements into the catalog's form. It may use {@code sql}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.sql.definition;

import org.jspecify.annotations.NullMarked;
