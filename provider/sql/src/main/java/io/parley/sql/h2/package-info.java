/**
 * Joins, grouping and ordering, on H2. Nothing else touches H2.
 */
@NullMarked
package io.parley.sql.h2;

import org.jspecify.annotations.NullMarked;
