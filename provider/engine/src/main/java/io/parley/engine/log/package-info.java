/**
 * The records of the log. They are a stored format. It may use the module {@code protocol}.
 */
@NullMarked
package io.parley.engine.log;

import org.jspecify.annotations.NullMarked;
