/**
 * Checks and stages the requests that send, receive, subscribe and begin or end dialogs. It may use {@code definition}
 * and the packages below that.
 */
@NullMarked
package io.parley.engine.messaging;

import org.jspecify.annotations.NullMarked;
