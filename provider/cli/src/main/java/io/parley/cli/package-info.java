/**
 * The command line. It may touch anything, and nothing touches it.
 */
@NullMarked
package io.parley.cli;

import org.jspecify.annotations.NullMarked;
