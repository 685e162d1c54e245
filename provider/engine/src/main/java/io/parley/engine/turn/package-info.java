/**
 * What every part needs within a turn: to record a change, to put work on the agenda, and to wake a request. It may use
 * {@code host}, {@code log}, {@code state} and {@code table}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.engine.turn;

import org.jspecify.annotations.NullMarked;
