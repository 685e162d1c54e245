/** The Jakarta Connectors resource adapter: a broker inside the application server. */
@NullMarked
package io.parley.rar;

import org.jspecify.annotations.NullMarked;
