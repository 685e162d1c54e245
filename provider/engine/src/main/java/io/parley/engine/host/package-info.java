/**
 * What the engine asks of the program that runs it, and what that gives it. It may use {@code log}, and the module
 * {@code protocol}.
 */
@NullMarked
package io.parley.engine.host;

import org.jspecify.annotations.NullMarked;
