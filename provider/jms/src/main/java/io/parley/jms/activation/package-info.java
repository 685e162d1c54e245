/**
 * Starts readers while a queue has work, for message-driven beans and for procedures. Not public API. It may touch the
 * JMS layer and the port.
 */
@NullMarked
package io.parley.jms.activation;

import org.jspecify.annotations.NullMarked;
