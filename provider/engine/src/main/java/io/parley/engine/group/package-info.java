/**
 * Conversation groups, their locks and uncommitted work, and dead letters. It may use {@code capacity} and the packages
 * below that.
 */
@NullMarked
package io.parley.engine.group;

import org.jspecify.annotations.NullMarked;
