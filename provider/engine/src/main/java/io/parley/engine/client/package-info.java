/**
 * The protocol between a client and a broker. It may touch the port and the codec, and does no I/O.
 */
@NullMarked
package io.parley.engine.client;

import org.jspecify.annotations.NullMarked;
