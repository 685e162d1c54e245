/**
 * Read-only answers for views, diagnosis and metrics. It may use {@code messaging} and the packages below that.
 */
@NullMarked
package io.parley.engine.inspect;

import org.jspecify.annotations.NullMarked;
