/**
 * Cuts a script into batches, and parses them. It may use {@code value}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.sql;

import org.jspecify.annotations.NullMarked;
