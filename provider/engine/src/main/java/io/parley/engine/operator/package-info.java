/**
 * What an operator does to messages and queues: finding, purging, moving and replaying, pausing, and marking imports. It may
 * use {@code inspect} and the packages below that.
 */
@NullMarked
package io.parley.engine.operator;

import org.jspecify.annotations.NullMarked;
