/**
 * One run of a broker, with the clients and scripts that it serves. It may use {@code link}, {@code options} and
 * {@code storage}, and the modules {@code content}, {@code database}, {@code engine}, {@code jms}, {@code protocol},
 * {@code sql}, {@code store} and {@code wire}.
 */
@NullMarked
package io.parley.broker.instance;

import org.jspecify.annotations.NullMarked;
