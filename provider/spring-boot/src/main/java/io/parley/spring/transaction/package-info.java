/** Joins sends and receives to Spring's transactions. */
@NullMarked
package io.parley.spring.transaction;

import org.jspecify.annotations.NullMarked;
