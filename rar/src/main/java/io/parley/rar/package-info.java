/**
 * The Jakarta Connectors resource adapter: a broker inside the application server. It may touch the JMS layer, the
 * port and the console.
 */
@NullMarked
package io.parley.rar;

import org.jspecify.annotations.NullMarked;
