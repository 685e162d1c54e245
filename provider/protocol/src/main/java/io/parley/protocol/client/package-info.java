/**
 * The frames between a client and a server, and the options in a provider URL. It may use {@code protocol},
 * {@code catalog}, {@code codec} and {@code error}.
 */
@NullMarked
package io.parley.protocol.client;

import org.jspecify.annotations.NullMarked;
