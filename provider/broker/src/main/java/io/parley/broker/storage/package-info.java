/**
 * The writer that runs the engine's turns, and the threads that make its records durable. It may use the modules
 * {@code cluster}, {@code content}, {@code engine}, {@code jms}, {@code protocol} and {@code store}.
 */
@NullMarked
package io.parley.broker.storage;

import org.jspecify.annotations.NullMarked;
