/** Parley in a Spring Boot application. */
@NullMarked
package io.parley.examples.spring;

import org.jspecify.annotations.NullMarked;
