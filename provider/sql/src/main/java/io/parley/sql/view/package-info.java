/** The system views, and queues as tables. */
@NullMarked
package io.parley.sql.view;

import org.jspecify.annotations.NullMarked;
