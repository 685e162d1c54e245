/**
 * The options of a broker, as a provider URL gives them. It may use the modules {@code engine}, {@code protocol} and
 * {@code wire}.
 */
@NullMarked
package io.parley.broker.options;

import org.jspecify.annotations.NullMarked;
