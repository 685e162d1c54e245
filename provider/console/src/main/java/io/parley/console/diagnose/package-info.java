/**
 * Finds why messages do not flow. It asks through the port, and changes nothing.
 */
@NullMarked
package io.parley.console.diagnose;

import org.jspecify.annotations.NullMarked;
