/**
 * Connections, sessions, producers, consumers and the dialog API on them. It may use {@code jms}, {@code client},
 * {@code message} and {@code transaction}, and the modules {@code api}, {@code database} and {@code protocol}.
 */
@NullMarked
package io.parley.jms.session;

import org.jspecify.annotations.NullMarked;
