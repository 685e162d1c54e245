/** T-SQL's types, and what their values do. */
@NullMarked
package io.parley.sql.value;

import org.jspecify.annotations.NullMarked;
