/** Starts readers while a queue has work, for message-driven beans and for procedures. Not public API. */
@NullMarked
package io.parley.jms.activation;

import org.jspecify.annotations.NullMarked;
