/**
 * A dialog's life: how it begins, is secured, ends, fails and retires. It may use {@code link} and the packages below
 * that.
 */
@NullMarked
package io.parley.engine.dialog;

import org.jspecify.annotations.NullMarked;
