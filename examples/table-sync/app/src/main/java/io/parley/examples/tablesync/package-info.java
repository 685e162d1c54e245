/**
 * Copies a table from server A to server B. Start at {@link io.parley.examples.tablesync.RowSender}.
 *
 * <p>Rows are numbered from 0, and row 0 names the columns, so any header is just text.
 */
@NullMarked
package io.parley.examples.tablesync;

import org.jspecify.annotations.NullMarked;
