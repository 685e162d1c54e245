/** A broker's figures as Micrometer's meters, for the console and for Spring Boot. */
@NullMarked
package io.parley.metrics;

import org.jspecify.annotations.NullMarked;
