/**
 * The kinds of JMS message, and their stored form. It may use {@code jms} and {@code client}, and the modules
 * {@code api} and {@code protocol}.
 */
@NullMarked
package io.parley.jms.message;

import org.jspecify.annotations.NullMarked;
