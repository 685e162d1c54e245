/**
 * Which broker transaction a session's work belongs to. It may use {@code jms}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.jms.transaction;

import org.jspecify.annotations.NullMarked;
