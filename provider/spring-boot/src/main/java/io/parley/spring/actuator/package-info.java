/** Parley's health and metrics in Spring Boot's Actuator. */
@NullMarked
package io.parley.spring.actuator;

import org.jspecify.annotations.NullMarked;
