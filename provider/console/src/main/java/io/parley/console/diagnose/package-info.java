/** Finds why messages do not flow. */
@NullMarked
package io.parley.console.diagnose;

import org.jspecify.annotations.NullMarked;
