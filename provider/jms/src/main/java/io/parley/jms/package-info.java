/**
 * Destinations, and the translation of errors, which all of the provider shares. It may use the modules {@code api} and
 * {@code protocol}.
 */
@NullMarked
package io.parley.jms;

import org.jspecify.annotations.NullMarked;
