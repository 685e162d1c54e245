/**
 * Packed tables, counters and ids that know nothing of dialogs or transactions. It may use {@code host} and
 * {@code log}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.engine.table;

import org.jspecify.annotations.NullMarked;
