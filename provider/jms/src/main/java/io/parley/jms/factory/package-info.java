/**
 * The ways in: the connection factory and the embedded broker. It may use {@code jms}, {@code activation},
 * {@code client}, {@code remote}, {@code session} and {@code transaction}, and the modules {@code api} and
 * {@code protocol}.
 */
@NullMarked
package io.parley.jms.factory;

import org.jspecify.annotations.NullMarked;
