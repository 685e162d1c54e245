/**
 * The system views, and queues as tables. It asks the engine through the port.
 */
@NullMarked
package io.parley.sql.view;

import org.jspecify.annotations.NullMarked;
