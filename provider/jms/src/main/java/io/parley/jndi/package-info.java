/** Finds Parley's connection factories and destinations by name, outside an application server. */
@NullMarked
package io.parley.jndi;

import org.jspecify.annotations.NullMarked;
