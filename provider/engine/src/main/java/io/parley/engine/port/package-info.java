/**
 * What a client asks of a broker and gets back, wherever that broker runs. Any client may touch it, and it touches no
 * part of the state machine.
 */
@NullMarked
package io.parley.engine.port;

import org.jspecify.annotations.NullMarked;
