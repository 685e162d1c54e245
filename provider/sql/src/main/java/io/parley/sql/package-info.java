/**
 * Reads Service Broker's statements into what the engine runs. It may touch the engine's catalog and port.
 */
@NullMarked
package io.parley.sql;

import org.jspecify.annotations.NullMarked;
