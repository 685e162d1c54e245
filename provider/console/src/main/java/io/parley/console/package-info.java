/**
 * The web console, metrics and probes. It asks the engine through the port.
 */
@NullMarked
package io.parley.console;

import org.jspecify.annotations.NullMarked;
