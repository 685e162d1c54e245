/**
 * Local, XA and joined transactions, and waiting for locks. It may use {@code commit} and the packages below that.
 */
@NullMarked
package io.parley.engine.transaction;

import org.jspecify.annotations.NullMarked;
