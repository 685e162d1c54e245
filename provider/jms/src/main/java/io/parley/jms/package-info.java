/** Jakarta Messaging over the port. Its public classes serve the resource adapter; applications use the JMS interfaces. */
@NullMarked
package io.parley.jms;

import org.jspecify.annotations.NullMarked;
