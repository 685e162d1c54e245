/**
 * Routes, links to other instances, and what is unacknowledged on them. It may use {@code access} and the packages
 * below that.
 */
@NullMarked
package io.parley.engine.link;

import org.jspecify.annotations.NullMarked;
