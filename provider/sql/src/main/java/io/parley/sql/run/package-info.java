/** Runs scripts. */
@NullMarked
package io.parley.sql.run;

import org.jspecify.annotations.NullMarked;
