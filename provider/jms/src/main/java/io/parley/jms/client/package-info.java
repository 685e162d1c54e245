/**
 * What the sessions of a connection share: its port, settings and temporary destinations. It may use {@code jms} and
 * {@code remote}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.jms.client;

import org.jspecify.annotations.NullMarked;
