/** Sets Parley up in a Spring Boot application. Applications use its properties, and none of its classes. */
@NullMarked
package io.parley.spring;

import org.jspecify.annotations.NullMarked;
