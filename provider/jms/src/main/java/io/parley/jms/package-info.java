/**
 * Jakarta Messaging over the port. Its public classes serve the resource adapter; applications use the JMS interfaces.
 * Of the engine it may touch the port, never the state machine.
 */
@NullMarked
package io.parley.jms;

import org.jspecify.annotations.NullMarked;
