/**
 * T-SQL's types, and what their values do. It may touch the engine's port and codec.
 */
@NullMarked
package io.parley.sql.value;

import org.jspecify.annotations.NullMarked;
