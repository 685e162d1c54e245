/**
 * What the adapter must know of a transaction, and the standard API does not show. Each server's own classes are used
 * in one class here, and nowhere else.
 */
@NullMarked
package io.parley.rar.server;

import org.jspecify.annotations.NullMarked;
