/**
 * The requests that a client sends to a broker, their results, and the port that carries them. It may use
 * {@code catalog}, {@code codec} and {@code error}.
 */
@NullMarked
package io.parley.protocol;

import org.jspecify.annotations.NullMarked;
