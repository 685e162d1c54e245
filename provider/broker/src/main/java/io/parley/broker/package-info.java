/**
 * Opens brokers, servers and cluster nodes, keeps them running, and backs them up. It may use {@code instance},
 * {@code options} and {@code storage}, and the modules {@code cluster}, {@code engine}, {@code jms}, {@code protocol}
 * and {@code store}.
 */
@NullMarked
package io.parley.broker;

import org.jspecify.annotations.NullMarked;
