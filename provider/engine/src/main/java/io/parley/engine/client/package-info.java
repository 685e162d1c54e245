/** The protocol between a client and a broker. */
@NullMarked
package io.parley.engine.client;

import org.jspecify.annotations.NullMarked;
