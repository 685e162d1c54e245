/**
 * Finds Parley's connection factories and destinations by name, outside an application server. It may touch the JMS
 * layer.
 */
@NullMarked
package io.parley.jndi;

import org.jspecify.annotations.NullMarked;
