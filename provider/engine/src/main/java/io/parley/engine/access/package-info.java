/**
 * Who may do what, and the trace that operators read. It may use {@code host}, {@code log}, {@code state} and
 * {@code table}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.engine.access;

import org.jspecify.annotations.NullMarked;
