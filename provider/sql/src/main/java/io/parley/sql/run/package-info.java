/**
 * Runs scripts. It asks the engine through the port, as a client would.
 */
@NullMarked
package io.parley.sql.run;

import org.jspecify.annotations.NullMarked;
