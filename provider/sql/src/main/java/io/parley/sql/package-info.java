/** Reads Service Broker's statements into what the engine runs. */
@NullMarked
package io.parley.sql;

import org.jspecify.annotations.NullMarked;
