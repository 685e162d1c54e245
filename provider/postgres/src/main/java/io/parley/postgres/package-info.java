/**
 * Sending and receiving inside PostgreSQL: the schema {@code parley}, the relay that drains its outbox, and activated
 * routines. It knows the broker only by its requests.
 */
@NullMarked
package io.parley.postgres;

import org.jspecify.annotations.NullMarked;
