/** The web console, metrics and probes. */
@NullMarked
package io.parley.console;

import org.jspecify.annotations.NullMarked;
